// A problem as a network of conductances, solved by elimination in extended precision.
#pragma once

#include <numeric>

#include "multigrid/problems.hpp"

namespace ashlar::test {

/// a phi + b dphi/dn = c on each side, in the order x lo, x hi, y lo and so on.
using Conditions = std::array<std::array<Formula, 3>, 6>;

/// A pivot is formed as the sum of what leaves its cell, and never by subtraction. So no contrast costs
/// any accuracy, as in the method of Grassmann, Taksar and Heyman.
inline std::vector<double> solve_directly(const Problem& problem, const Conditions& conditions) {
  using Real = long double;
  const Geometry& geom = problem.geom();
  const Box domain = geom.domain();
  const auto count = static_cast<std::size_t>(domain.num_points());
  std::vector<std::vector<Real>> links(count);  // links[i][d] joins cell i to cell i + d
  std::vector<Real> ground(count);
  std::vector<Real> supply(count);
  for_each_point(domain, [&](const IntVect& p) {
    const std::size_t i = place_in(domain, p);
    ground[i] = Real{problem.a} * (problem.a_cells ? problem.a_cells(p) : 1);
    supply[i] = problem.f(p);
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      if (geom.is_flat(axis)) continue;
      const Real h = geom.cell_size()[axis];
      const IntVect other = wrapped(p + IntVect::unit(axis) * (side % 2 == 0 ? -1 : 1), geom);
      const IntVect face = side % 2 == 0 ? p : other;
      const Real conductance =
          Real{problem.b} * (problem.b_faces ? problem.b_faces(axis, face) : 1) / (h * h);
      if (!domain.contains(other)) {
        const RealVect x = geom.position(face, IndexType::face(axis));
        const auto& [a, b, c] = conditions[side];
        const Real in_series = conductance * h / (a(x, 0) * h / 2 + b(x, 0));
        ground[i] += in_series * a(x, 0);
        supply[i] += in_series * c(x, 0);
      } else if (const std::size_t j = place_in(domain, other); j > i) {
        links[i].resize(std::max(links[i].size(), j - i + 1));
        links[i][j - i] += conductance;
      }
    }
  });

  std::vector<Real> pivots(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::vector<Real>& row = links[i];
    pivots[i] = std::accumulate(row.begin(), row.end(), ground[i]);
    for (std::size_t d = 1; d < row.size(); ++d) {
      if (row[d] == 0) continue;
      const Real share = row[d] / pivots[i];
      ground[i + d] += share * ground[i];
      supply[i + d] += share * supply[i];
      std::vector<Real>& later = links[i + d];
      later.resize(std::max(later.size(), row.size() - d));
      for (std::size_t e = d + 1; e < row.size(); ++e) later[e - d] += share * row[e];
    }
  }
  for (std::size_t i = count; i-- > 0;) {
    for (std::size_t d = 1; d < links[i].size(); ++d) supply[i] += links[i][d] * supply[i + d];
    supply[i] /= pivots[i];
  }
  return {supply.begin(), supply.end()};
}

}  // namespace ashlar::test
