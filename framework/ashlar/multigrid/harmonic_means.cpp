#include "ashlar/multigrid/harmonic_means.hpp"

#include "ashlar/amr/edge_fluxes.hpp"
#include "ashlar/amr/links.hpp"
#include "ashlar/field/fused.hpp"
#include "ashlar/multigrid/covered.hpp"
#include "ashlar/multigrid/intake.hpp"

namespace ashlar {
namespace detail {
namespace {

struct HarmonicMean {
  IntVect step;
  int comp;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& face,
                                  const Array4<const double>& cells) const {
    face(i, j, k) = harmonic_mean(cells(IntVect(i, j, k) - step, comp), cells(i, j, k, comp));
  }
};

struct EdgeMeans {
  const LinkPiece* pieces;
  const Array4<double>* faces;
  const Array4<double>* fine;
  CoarseView coarse;
  int comp;
  IntVect ratio;

  KOKKOS_FUNCTION void operator()(int id, const IntVect& cell) const {
    const LinkPiece piece = pieces[id];
    const int axis = axis_of_side(piece.side);
    const double outside = coarse.of(piece)(cell - piece.shift, comp);
    const Array4<const double> inside = fine[piece.fine];
    for_each_facing(cell, piece.side, ratio, [&](const IntVect& each) {
      faces[piece.fine](each + IntVect::unit(axis) * (piece.side % 2)) =
          edge_mean(inside(each, comp), outside, ratio[axis]);
    });
  }
};

// A mean could hide a negative value.
void require_allowed_cells(const AmrMesh& mesh, int level, const MultiFab& cells) {
  MultiFab uncovered = MultiFab::scratch(cells.layout(), 1, 0);
  multigrid::copy_values(uncovered, cells);
  if (level + 1 < mesh.num_levels())
    multigrid::clear_covered(uncovered,
                             {cells.layout(), mesh.layout(level + 1), mesh.geometry(level), mesh.ratio()});
  multigrid::require_allowed(uncovered, "harmonic_means: the field" + multigrid::of_level(level));
}

}  // namespace

void set_harmonic_means(MultiFab& faces, const MultiFab& cells, int comp) {
  ParallelFor(std::tie(faces, cells), HarmonicMean{faces.type().nodal(), comp}, "ashlar::harmonic_means");
}

void set_edge_means(MultiFab& faces, const MultiFab& cells, const MultiFab& coarse_cells, int comp,
                    const LevelPair& levels) {
  const auto link = link_beside(levels, 0);
  const LevelLink::Fetched coarse = link->fetch(coarse_cells);
  const ByRegion<EdgeMeans> body{
      {link->pieces(), storage(faces).table(), storage(cells).table(), coarse.view, comp, levels.ratio}};
  for (int side = 0; side < LevelLink::all_sides; ++side) {
    if (faces.type().nodal()[axis_of_side(side)] != 0)
      for_each_cell(link->table(LevelLink::End::fine, side), body, "ashlar::edge_means", {});
  }
}

}  // namespace detail

std::array<std::vector<MultiFab>, 3> harmonic_means(const AmrMesh& mesh, const std::vector<MultiFab>& cells) {
  detail::require_on_levels(mesh, cells, "harmonic_means");
  const Walls mirrors = Walls(mesh.geometry(0)).set(Wall::even());
  std::array<std::vector<MultiFab>, 3> faces;
  for (int level = 0; level < mesh.num_levels(); ++level) {
    detail::require_allowed_cells(mesh, level, cells[level]);
    const Layout& layout = mesh.layout(level);
    MultiFab own = MultiFab::scratch(layout, 1, 1);
    own.set(0);
    own.copy_from(cells[level], 0, 0, 1);
    own.fill_boundary(mesh.walls(level, mirrors), 0, {.faces_only = true});
    for (int axis = 0; axis < 3; ++axis) {
      MultiFab& means = faces[axis].emplace_back(layout, 1, 0, IndexType::face(axis));
      detail::set_harmonic_means(means, own, 0);
      if (level == 0) continue;
      detail::set_edge_means(means, own, cells[level - 1], 0,
                             {mesh.layout(level - 1), layout, mesh.geometry(level - 1), mesh.ratio()});
    }
  }
  return faces;
}

}  // namespace ashlar
