// The equation capacity dphi/dt = div(conductivity grad phi) + source, with its walls.
#pragma once

#include <array>
#include <optional>

#include "ashlar/walls/walls.hpp"

namespace ashlar {

/// An expression's first variable is phi: read one with `formula({"phi"})`.
struct DiffusionProblem {
  /// Any but custom ones and `extrapolate(1)`, and `Wall::heat_transfer` too.
  Walls walls;
  /// In x, y, z and phi, and above 0.
  Formula capacity = 1;
  /// Along each axis, in x, y, z and phi, and not negative.
  std::array<Formula, 3> conductivity{1, 1, 1};
  /// Per volume, in x, y, z, t and phi.
  Formula source = 0;
  /// In t. If it is given, `source` is a shape in x, y, z and t, which is scaled to this integral over the
  /// grid.
  std::optional<Formula> total_source{};
};

namespace detail::diffusion {

/// The same problem, for a finer level of its domain.
inline DiffusionProblem on_geometry(DiffusionProblem problem, const Geometry& geom) {
  problem.walls = detail::on_geometry(problem.walls, geom);
  return problem;
}

}  // namespace detail::diffusion

}  // namespace ashlar
