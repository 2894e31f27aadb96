// A composite problem as one dense matrix, built face by face and solved in extended precision.
#pragma once

#include "multigrid/composite_problems.hpp"

namespace ashlar::test {

/// Every wall is a phi + b dphi/dn = c, with these numbers.
struct EveryWall {
  double a, b, c;
};

class CompositeNetwork {
 public:
  CompositeNetwork(const AmrMesh& mesh, const CompositeProblem& problem, const EveryWall& wall)
      : mesh_(mesh), problem_(problem) {
    for (int level = 0; level < mesh.num_levels(); ++level) {
      for (const Box& box : mesh.layout(level).boxes()) {
        for_each_point(box, [&](const IntVect& p) {
          if (!is_covered(mesh, level, p)) places_.emplace(key_of(level, p), places_.size());
        });
      }
    }
    matrix_.assign(places_.size(), std::vector<Real>(places_.size()));
    supply_.resize(places_.size());
    for (const auto& [key, place] : places_) add_cell(key[0], cell_of(key), wall);
  }

  std::map<CellKey, double> solve() {
    const std::size_t count = places_.size();
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t j = i + 1; j < count; ++j) {
        if (matrix_[i][j] == 0) continue;
        const Real share = matrix_[i][j] / matrix_[i][i];
        for (std::size_t k = j; k < count; ++k) matrix_[j][k] -= share * matrix_[i][k];
        supply_[j] -= share * supply_[i];
      }
    }
    for (std::size_t i = count; i-- > 0;) {
      for (std::size_t j = i + 1; j < count; ++j) supply_[i] -= matrix_[i][j] * supply_[j];
      supply_[i] /= matrix_[i][i];
    }
    std::map<CellKey, double> answer;
    for (const auto& [key, place] : places_) answer[key] = static_cast<double>(supply_[place]);
    return answer;
  }

 private:
  using Real = long double;
  using Terms = std::vector<std::pair<std::size_t, Real>>;

  Real half_resistance(int level, const IntVect& p, int axis) const {
    const Geometry& geom = mesh_.geometry(level);
    return Real{geom.cell_size()[axis]} / 2 /
           (problem_.conductivity ? problem_.conductivity(geom.position(p)) : 1);
  }

  Real volume(int level) const {
    const RealVect size = mesh_.geometry(level).cell_size();
    return Real{size[0]} * size[1] * size[2];
  }
  Real area(int level, int axis) const { return volume(level) / mesh_.geometry(level).cell_size()[axis]; }

  // The flow is `conductance` times the drop, which is the sum of `terms`.
  void connect(Real conductance, const Terms& terms) {
    for (const auto& [i, one] : terms) {
      for (const auto& [j, other] : terms) matrix_[i][j] += conductance * one * other;
    }
  }

  void add_cell(int level, const IntVect& p, const EveryWall& wall) {
    const Geometry& geom = mesh_.geometry(level);
    const std::size_t own = places_.at(key_of(level, p));
    supply_[own] += volume(level) * problem_.f(geom.position(p));
    if (problem_.sink) connect(volume(level) * problem_.sink(geom.position(p)), {{own, 1}});
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      if (geom.is_flat(axis)) continue;
      const IntVect other = wrapped(p + IntVect::unit(axis) * (side % 2 == 0 ? -1 : 1), geom);
      const Real half = half_resistance(level, p, axis);
      if (!geom.domain().contains(other)) {
        const Real h = geom.cell_size()[axis];
        const Real in_series = area(level, axis) * h / (2 * half) / (wall.a * h / 2 + wall.b);
        connect(in_series * wall.a, {{own, 1}});
        supply_[own] += in_series * wall.c;
      } else if (is_covered(mesh_, level, other)) {
        add_edge(level, own, half, other, side);
      } else if (side % 2 == 1 && has_cell(mesh_, level, other)) {
        connect(area(level, axis) / (half + half_resistance(level, other, axis)),
                {{own, 1}, {places_.at(key_of(level, other)), -1}});
      }
    }
  }

  void add_edge(int level, std::size_t own, Real half, const IntVect& covered, int side) {
    const int axis = side / 2;
    const Box children = refine(Box(covered, covered), mesh_.ratio());
    const int layer = side % 2 == 0 ? children.hi()[axis] : children.lo()[axis];
    Terms terms;
    Real total = 0;
    for_each_point(
        Box(children.lo().with(axis, layer), children.hi().with(axis, layer)), [&](const IntVect& fine) {
          terms.emplace_back(places_.at(key_of(level + 1, fine)),
                             area(level + 1, axis) / (half + half_resistance(level + 1, fine, axis)));
          total += terms.back().second;
        });
    if (total == 0) return;
    for (auto& term : terms) term.second /= -total;
    terms.emplace_back(own, 1);
    connect(total, terms);
  }

  const AmrMesh& mesh_;
  const CompositeProblem& problem_;
  std::map<CellKey, std::size_t> places_;
  std::vector<std::vector<Real>> matrix_;
  std::vector<Real> supply_;
};

}  // namespace ashlar::test
