// Problems for the solver, given as host functions, and their answers as host vectors.
#pragma once

#include <functional>
#include <numbers>
#include <optional>

#include "support/fields.hpp"

namespace ashlar::test {

inline constexpr double two_pi = 2 * std::numbers::pi;

using CellFunction = std::function<double(const IntVect& cell)>;

/// Given the axis, and the cell above the face.
using FaceFunction = std::function<double(int axis, const IntVect& face)>;

inline std::size_t place_in(const Box& box, const IntVect& cell) {
  const IntVect at = cell - box.lo();
  return (static_cast<std::size_t>(at[2]) * box.size()[1] + at[1]) * box.size()[0] + at[0];
}

inline MultiFab field_of(const Layout& layout, const CellFunction& value, IndexType type = {}) {
  MultiFab field(layout, 1, 0, type);
  assign(field, [&](const MFIter&, const IntVect& p, int) { return value(p); });
  return field;
}

/// Component 0 on every rank, in memory order.
inline std::vector<double> values_of(const MultiFab& field) {
  const Box domain = field.layout().boxes().bounds();
  std::vector<double> values(domain.num_points());
  for (const MFIter& mfi : field.mfiter()) {
    const HostBox<double> box(field, mfi);
    for_each_point(mfi.validbox(), [&](const IntVect& p) { values[place_in(domain, p)] = box.at(p); });
  }
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                field.layout().comm().native());
  return values;
}

/// Rough values from -1 to 1 that depend on the cell alone.
inline double noise(const IntVect& p, int salt = 0) {
  const double turns = 1e3 * std::sin(1.1 * p[0] + 17.3 * p[1] + 41.7 * p[2] + 0.9 * salt + 0.5);
  return 2 * (turns - std::floor(turns)) - 1;
}

struct Answer {
  MultiFab phi;
  SolveResult result;
};

struct Problem {
  Walls walls;
  CellFunction f = [](const IntVect& p) { return 1 + noise(p); };
  double a = 0;
  double b = 1;
  CellFunction a_cells{};
  FaceFunction b_faces{};
  CellFunction guess = [](const IntVect&) { return 0.0; };

  const Geometry& geom() const { return walls.geometry(); }
  Layout one_box_a_rank() const { return {BoxArray::for_ranks(geom().domain(), world().size()), world()}; }

  /// Calls `use(op)` while the fields of `op` last.
  template <class Use>
  auto with_operator(const Layout& layout, const Use& use) const {
    EllipticOperator op{a, b};
    std::optional<MultiFab> cells;
    std::optional<MultiFab> faces[3];
    if (a_cells) op.a_cells = &cells.emplace(field_of(layout, a_cells));
    for (int axis = 0; b_faces && axis < 3; ++axis) {
      const auto on_axis = [&](const IntVect& p) { return b_faces(axis, p); };
      op.b_faces[axis] = &faces[axis].emplace(field_of(layout, on_axis, IndexType::face(axis)));
    }
    return use(op);
  }

  Multigrid solver(const Layout& layout) const {
    return with_operator(layout, [&](const EllipticOperator& op) { return Multigrid(layout, walls, op); });
  }

  Answer solve(const Layout& layout, const SolveOptions& options = {}) const {
    MultiFab phi = field_of(layout, guess);
    const SolveResult result = solver(layout).solve(phi, field_of(layout, f), options);
    return {std::move(phi), result};
  }
  Answer solve(const SolveOptions& options = {}) const { return solve(one_box_a_rank(), options); }
};

inline Walls walled(const IntVect& cells, const Wall& wall, const RealVect& hi = {1, 1, 1}) {
  return Walls(Geometry(Box(0, cells - 1), {0, 0, 0}, hi, {false, false, false})).set(wall);
}

/// Harmonic means of a diffusivity on cells, which is also asked about the cells just outside the domain.
inline FaceFunction between(const CellFunction& diffusivity) {
  return [=](int axis, const IntVect& p) {
    return 2 / (1 / diffusivity(p - IntVect::unit(axis)) + 1 / diffusivity(p));
  };
}

/// Walls at 0 round a cube, which has a sphere of half its width and `contrast` times its diffusivity.
inline Problem sphere_in_a_cube(int n, double contrast) {
  const auto diffusivity = [=](const IntVect& p) {
    const IntVect twice = 2 * p + 1 - n;
    return 4 * (twice[0] * twice[0] + twice[1] * twice[1] + twice[2] * twice[2]) < n * n ? contrast : 1;
  };
  return {.walls = walled(n, Wall::odd()), .b_faces = between(diffusivity)};
}

}  // namespace ashlar::test
