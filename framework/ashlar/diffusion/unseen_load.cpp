#include "ashlar/diffusion/unseen_load.hpp"

#include <algorithm>
#include <cmath>

namespace ashlar::detail::diffusion {

std::optional<double> first_unseen_load(CompositeConduction& conduction, const CompositeField& phi,
                                        const std::array<double, 3>& stages) {
  const double length = stages[2] - stages[0];
  const double spacing = std::max(std::abs(stages[0]), length) / 100;
  if (spacing >= stages[1] - stages[0]) return std::nullopt;
  std::array<std::vector<double>, 3> seen;
  for (int stage = 0; stage < 3; ++stage) seen[stage] = conduction.varying_flows(phi, stages[stage]);
  if (seen[0].empty()) return std::nullopt;

  const int samples = static_cast<int>(std::ceil(length / spacing));
  for (int sample = 0; sample < samples; ++sample) {
    const double time = stages[0] + length * (sample + 0.5) / samples;
    const std::vector<double> flows = conduction.varying_flows(phi, time);
    for (std::size_t n = 0; n < flows.size(); ++n) {
      const auto [least, greatest] = std::minmax({seen[0][n], seen[1][n], seen[2][n]});
      // No parabola leaves the stages' range by its width. The rest is for a beam that ripples as it crosses
      // the cells.
      const double margin = (greatest - least) + 0.01 * std::max(-least, greatest);
      if (flows[n] < least - margin || flows[n] > greatest + margin) return time;
    }
  }
  return std::nullopt;
}

}  // namespace ashlar::detail::diffusion
