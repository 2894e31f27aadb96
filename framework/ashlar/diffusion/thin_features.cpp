#include "ashlar/diffusion/thin_features.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/diffusion/formula_reduction.hpp"
#include "ashlar/expression/graph.hpp"

namespace ashlar::detail::diffusion {

// Values that are not finite count as 0. The centres' are refused elsewhere.
struct Magnitude {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(double value) const {
    const double size = Kokkos::fabs(value);
    return size <= std::numeric_limits<double>::max() ? size : 0;
  }
};

struct SurveyTerms {
  KOKKOS_FORCEINLINE_FUNCTION std::tuple<double, double, double, double> operator()(double value) const {
    const double size = Magnitude{}(value);
    const double inverse = size > 0x1p-900 ? 1 / size : 0;
    return {size, inverse, size, size};
  }
};

namespace {

struct Survey {
  double sum = 0;
  double sum_of_inverses = 0;
  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;

  void add(const DeviceFormula& formula, const SampledCells& cells, const SamplePoints& points,
           double weight) {
    const auto [sizes, inverses, its_least, its_greatest] =
        reduce_formula<ReduceOps<Sum, Sum, Min, Max>, SurveyTerms>(formula, 0, cells.phi, points,
                                                                   "ashlar::thin_features", cells.cover);
    *this = {sum + weight * sizes, sum_of_inverses + weight * inverses, std::min(least, its_least),
             std::max(greatest, its_greatest)};
  }
};

struct Integral {
  double sum = 0;

  void add(const DeviceFormula& formula, const SampledCells& cells, const SamplePoints& points,
           double weight) {
    sum += weight * reduce_formula<Sum, Magnitude>(formula, 0, cells.phi, points, "ashlar::thin_features",
                                                   cells.cover);
  }
};

// At the centres, and along each cell's diagonal by Simpson's three-eighths rule. Each of `rounds` then
// samples every cell at a place of its own, for the extremes alone.
template <class Findings>
std::pair<Findings, Findings> survey(const Formula& expression, const std::vector<SampledCells>& levels,
                                     int rounds = 0) {
  Findings centres;
  Findings between;
  for (const SampledCells& cells : levels) {
    const DeviceFormula formula(expression, cells.phi.layout(), cells.geom);
    const double volume = cell_volume(cells.geom) / cell_volume(levels[0].geom);
    centres.add(formula, cells, {cells.geom}, volume);
    for (const auto& [offset, weight] : {std::pair{near_the_face, 1.0 / 8}, {1.0 / 6, 3.0 / 8}}) {
      for (const double by : {-offset, offset})
        between.add(formula, cells, {shifted(cells.geom, {by, by, by})}, volume * weight);
    }
    for (int round = 1; round <= rounds; ++round) between.add(formula, cells, {cells.geom, round}, 0);
  }
  return {centres, between};
}

bool differ(double a, double b) { return std::abs(a - b) > 0.1 * std::max(a, b); }

}  // namespace

double share_at_centres(const Formula& load, const std::vector<SampledCells>& levels) {
  const auto [centres, between] = survey<Integral>(load, levels);
  return centres.sum == between.sum ? 1 : std::min(centres.sum / std::max(between.sum, 0x1p-1022), 1e4);
}

bool lies_outside(const Formula& load, const std::vector<SampledCells>& levels) {
  if (!Access::data(load)->arrays().empty()) return false;
  Survey inside;
  Survey wider;
  for (const SampledCells& cells : levels) {
    const DeviceFormula formula(load, cells.phi.layout(), cells.geom);
    inside.add(formula, cells, {cells.geom}, 1);
    for (const double by : {-2, 2}) wider.add(formula, cells, {shifted(cells.geom, {by, by, by})}, 1);
  }
  return inside.greatest > 0 && wider.greatest > 2 * inside.greatest;
}

// A layer crosses many cells, so one of them samples it however thin it is. A small grid gets more rounds.
bool has_a_thin_part(const Formula& material, const std::vector<SampledCells>& levels) {
  const auto rounds = std::clamp<std::int64_t>((1 << 16) / levels[0].geom.domain().num_points(), 1, 256);
  const auto [centres, between] = survey<Survey>(material, levels, static_cast<int>(rounds));
  return differ(centres.sum, between.sum) || differ(centres.sum_of_inverses, between.sum_of_inverses) ||
         between.least < centres.least / 1.25 || between.greatest > 1.25 * centres.greatest;
}

}  // namespace ashlar::detail::diffusion
