// Problems on several levels, given by position, and their answers cell by cell.
#pragma once

#include <map>

#include "multigrid/problems.hpp"

namespace ashlar::test {

using PointFunction = std::function<double(const RealVect& x)>;

/// The boxes of each level above 0, in the cells of the level below.
using Patches = std::vector<std::vector<Box>>;

/// A level, and a cell's k, j and i.
using CellKey = std::array<int, 4>;
inline CellKey key_of(int level, const IntVect& cell) { return {level, cell[2], cell[1], cell[0]}; }
inline IntVect cell_of(const CellKey& key) { return {key[3], key[2], key[1]}; }

inline AmrMesh mesh_with(const Geometry& geom, const Patches& patches, int ratio = 2, int box_size = 1024,
                         const Comm& comm = world()) {
  const int max_level = static_cast<int>(patches.size());
  AmrMesh mesh(
      geom, Layout(BoxArray(geom.domain(), box_size), comm),
      {.max_level = max_level, .ratio = ratio, .block = ratio, .nghost = 1, .max_grid_size = box_size});
  for (int level = 1; level <= max_level; ++level) {
    std::vector<Box> boxes = patches[level - 1];
    for (Box& box : boxes) box = refine(box, mesh.ratio());
    mesh.set_cells(level, BoxArray(boxes));
  }
  return mesh;
}

inline bool has_cell(const AmrMesh& mesh, int level, const IntVect& cell) {
  return level < mesh.num_levels() &&
         std::ranges::any_of(mesh.layout(level).boxes(), [&](const Box& box) { return box.contains(cell); });
}

inline bool is_covered(const AmrMesh& mesh, int level, const IntVect& cell) {
  return has_cell(mesh, level + 1, cell * mesh.ratio());
}

/// Covered cells get NaN, which nothing may read.
inline std::vector<MultiFab> fields_of(const AmrMesh& mesh, const PointFunction& value) {
  std::vector<MultiFab> fields;
  fields.reserve(mesh.num_levels());
  for (int level = 0; level < mesh.num_levels(); ++level) {
    fields.push_back(field_of(mesh.layout(level), [&](const IntVect& p) {
      return is_covered(mesh, level, p) ? NAN : value(mesh.geometry(level).position(p));
    }));
  }
  return fields;
}

/// Every valid point, on every rank. The copies of a shared one must agree.
inline std::map<CellKey, double> points_of(const std::vector<MultiFab>& fields) {
  std::map<CellKey, double> points;
  for (int level = 0; level < std::ssize(fields); ++level) {
    const MultiFab& field = fields[level];
    const Layout& layout = field.layout();
    std::vector<std::vector<double>> values(layout.boxes().size());
    for (const MFIter& mfi : field.mfiter())
      values[layout.local_boxes()[mfi.local_index()]] = HostBox<double>(field, mfi).values;
    for (int n = 0; n < layout.boxes().size(); ++n) {
      const Box box = convert(layout.boxes()[n], field.type());
      values[n].resize(box.num_points());
      MPI_Bcast(values[n].data(), static_cast<int>(values[n].size()), MPI_DOUBLE, layout.owners()[n],
                layout.comm().native());
      for_each_point(box, [&](const IntVect& p) {
        const double value = values[n][place_in(box, p)];
        const auto [place, is_new] = points.emplace(key_of(level, p), value);
        EXPECT_TRUE(is_new || place->second == value) << "the copies of " << p << " differ";
      });
    }
  }
  return points;
}

struct CompositeAnswer {
  std::vector<MultiFab> phi;
  SolveResult result;
};

struct CompositeProblem {
  Walls walls;
  PointFunction f = [](const RealVect& x) { return 1 + std::sin(40 * x[0] + 23 * x[1] - 31 * x[2]); };
  PointFunction sink{};          ///< A, with an a of 1
  PointFunction conductivity{};  ///< in cells

  CompositeMultigrid solver(const AmrMesh& mesh) const {
    CompositeOperator op{.a = sink ? 1.0 : 0.0};
    std::vector<MultiFab> cells;
    std::array<std::vector<MultiFab>, 3> faces;
    if (sink) op.a_cells = &(cells = fields_of(mesh, sink));
    if (conductivity) faces = harmonic_means(mesh, fields_of(mesh, conductivity));
    for (int axis = 0; conductivity && axis < 3; ++axis) op.b_faces[axis] = &faces[axis];
    return {mesh, walls, op};
  }

  CompositeAnswer solve(const AmrMesh& mesh, const SolveOptions& options = {}) const {
    std::vector<MultiFab> phi = fields_of(mesh, [](const RealVect&) { return 0.0; });
    const SolveResult result = solver(mesh).solve(phi, fields_of(mesh, f), options);
    return {std::move(phi), result};
  }
};

/// Over the uncovered cells.
inline double greatest_error(const AmrMesh& mesh, const std::vector<MultiFab>& phi,
                             const PointFunction& exact) {
  double error = 0;
  for (int level = 0; level < mesh.num_levels(); ++level) {
    for (const MFIter& mfi : phi[level].mfiter()) {
      const HostBox<double> box(phi[level], mfi);
      for_each_point(mfi.validbox(), [&](const IntVect& p) {
        if (!is_covered(mesh, level, p))
          error = Max{}(error, std::abs(box.at(p) - exact(mesh.geometry(level).position(p))));
      });
    }
  }
  return mesh.layout(0).comm().all_reduce(error, Max{});
}

/// Each level refines the middle of the last, with as many cells.
inline Patches middles(const Geometry& geom, int levels, int ratio = 2) {
  Patches patches;
  const IntVect by = 1 + geom.reach(ratio - 1);
  Box cells = geom.domain();
  for (int level = 1; level < levels; ++level) {
    const Box middle = grow(cells, -coarsen(cells.size() - coarsen(cells.size(), by), 2));
    patches.push_back({middle});
    cells = refine(middle, by);
  }
  return patches;
}

/// On a grid of n, a multiple of 8, that is periodic along y. Level 1 is an L that touches the low wall of x
/// and ends on the periodic edge. Level 2 is a smaller one that touches the wall too.
inline Patches nested_ells(const Geometry& geom, int ratio) {
  const auto box = [&](int level, const IntVect& lo, const IntVect& end) {
    const IntVect cells = geom.domain().size() * (level == 1 ? 1 : ratio);
    const IntVect is_thick = geom.reach(1);
    return Box(coarsen(lo * cells, 16) * is_thick, (coarsen(end * cells, 16) - 1) * is_thick);
  };
  return {{box(1, {0, 0, 4}, {4, 10, 12}), box(1, {4, 0, 4}, {12, 6, 12})},
          {box(2, {0, 2, 6}, {2, 8, 10}), box(2, {2, 2, 6}, {10, 4, 10})}};
}

}  // namespace ashlar::test
