// Meshes and fields for the tests of what passes between levels.
#pragma once

#include <cmath>
#include <numbers>

#include "support/fields.hpp"

namespace ashlar::test::amr_transfer {

using Levels = std::vector<MultiFab>;
using Values = std::function<double(int level, const IntVect& cell, int comp)>;
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// Each level's boxes are given in the cells of the level below, and are cut to `box_size` of those.
inline void place(AmrMesh& mesh, const std::vector<std::vector<Box>>& levels, int box_size) {
  for (int level = 1; level <= std::ssize(levels); ++level) {
    std::vector<Box> boxes;
    for (const Box& under : levels[level - 1]) {
      for (const Box& piece : BoxArray(under, box_size)) boxes.push_back(refine(piece, mesh.ratio()));
    }
    mesh.set_cells(level, BoxArray(boxes));
  }
}

inline AmrMesh mesh_of(const Geometry& geom, int ratio, const std::vector<std::vector<Box>>& levels,
                       int nghost = 2, int box_size = 3, const Comm& comm = world()) {
  AmrMesh mesh(
      geom, Layout(BoxArray(geom.domain(), box_size), comm),
      {.max_level = 2, .ratio = ratio, .block = 4, .nghost = nghost, .max_grid_size = box_size * ratio});
  place(mesh, levels, box_size);
  return mesh;
}

// Level 1 is a cube less an octant, which reaches over the periodic ends of x. Level 2 is an L.
inline AmrMesh concave_mesh(int ratio, int box_size = 3) {
  const int r = ratio;
  return mesh_of(unit_cube(8), ratio,
                 {{Box({0, 1, 1}, {4, 6, 3}), Box({0, 1, 4}, {4, 3, 6}), Box({0, 4, 4}, {1, 6, 6}),
                   Box({7, 1, 1}, {7, 3, 3})},
                  {Box({2, r + 2, r + 2}, {7, r + 3, r + 3}), Box({2, r + 4, r + 2}, {3, r + 7, r + 3})}},
                 2, box_size);
}

inline Levels fields_on(const AmrMesh& mesh, int ncomp, const Values& value) {
  Levels levels;
  for (int level = 0; level < mesh.num_levels(); ++level) {
    levels.emplace_back(mesh.layout(level), ncomp, mesh.geometry(0).reach(mesh.options().nghost));
    assign_valid(levels.back(), [&](const IntVect& p, int n) { return value(level, p, n); });
  }
  return levels;
}

// From 0 to 1.
inline double noise(int level, const IntVect& p, int n) {
  const double large = 43758.5453 * std::sin(12.9898 * p[0] + 78.233 * p[1] + 37.719 * p[2] + 3 * level + n);
  return large - std::floor(large);
}

inline double ramp(const RealVect& x) { return 1 + 2 * x[0] - 3 * x[1] + 5 * x[2]; }

inline Values ramp_on(const AmrMesh& mesh) {
  return [&](int level, const IntVect& p, int n) { return (1 + n) * ramp(mesh.geometry(level).position(p)); };
}

inline bool has_cell(const BoxArray& boxes, const IntVect& cell) {
  return !boxes.intersecting(Box(cell, cell)).empty();
}

inline bool is_covered(const AmrMesh& mesh, int level, const IntVect& cell) {
  return level + 1 < mesh.num_levels() && has_cell(mesh.layout(level + 1).boxes(), cell * mesh.ratio());
}

// A whole level on every rank, with 0 where it has no cell.
inline HostFab<double> whole(const MultiFab& field) {
  const Box bounds = field.layout().boxes().bounds();
  MultiFab copy(Layout(BoxArray(bounds, bounds.size()), world()), field.ncomp(), 0);
  copy.copy_from(field);
  return gather(copy, bounds);
}

inline double mean_over(const HostFab<double>& fine, const IntVect& cell, const IntVect& ratio, int n) {
  double sum = 0;
  for_each_point(refine(Box(cell, cell), ratio), [&](const IntVect& p) { sum += fine(p, n); });
  return sum / static_cast<double>(ratio.product());
}

}  // namespace ashlar::test::amr_transfer
