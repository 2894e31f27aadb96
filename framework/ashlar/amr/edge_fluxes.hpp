// What has crossed the edge of a fine level in one coarse step, by each level's own account.
#pragma once

#include "ashlar/amr/level_link.hpp"

namespace ashlar::detail {

/// The cells of a fine box that share a face with the coarse `cell` outside it, on `side`.
KOKKOS_FORCEINLINE_FUNCTION Box cells_facing(const IntVect& cell, int side, const IntVect& ratio) {
  const int axis = axis_of_side(side);
  const Box over = refine(Box(cell, cell), ratio);
  const int layer = outward_of_side(side) < 0 ? over.hi()[axis] + 1 : over.lo()[axis] - 1;
  return {over.lo().with(axis, layer), over.hi().with(axis, layer)};
}

/// Calls `visit(fine cell)` for each of them.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_facing(const IntVect& cell, int side, const IntVect& ratio,
                                                 const Visit& visit) {
  const Box facing = cells_facing(cell, side, ratio);
  for (int k = facing.lo()[2]; k <= facing.hi()[2]; ++k) {
    for (int j = facing.lo()[1]; j <= facing.hi()[1]; ++j) {
      for (int i = facing.lo()[0]; i <= facing.hi()[0]; ++i) visit(IntVect(i, j, k));
    }
  }
}

/// Calls `add(local box)(cell, n, amount)` with what a coarse cell lacks, per volume.
template <class Add>
struct Reflux {
  const LinkPiece* pieces;
  Patches by_fine, by_coarse;
  double factor;
  Add add;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    const LinkPiece piece = pieces[id];
    return [fine = by_fine.of(piece), coarse = by_coarse.of(piece), to = add(piece.coarse),
            moved = piece.shift, scale = factor](int i, int j, int k) {
      const IntVect cell = IntVect(i, j, k) - moved;
      for (int n = 0; n < fine.ncomp(); ++n) to(cell, n, scale * (fine(cell, n) - coarse(cell, n)));
    };
  }
};

/// Each account is the time integral of the flux along the axis, per area, in a patch for each piece of the
/// link. They start at 0. All is collective.
class EdgeFluxes {
 public:
  EdgeFluxes(const LevelPair& levels, int ncomp, const IntVect& margin = 0);

  LevelLink& link() const { return *link_; }
  const Patches& by_fine() const { return by_fine_.patches; }
  const Patches& by_coarse() const { return by_coarse_.patches; }

  /// From a field on one axis's faces, or from one on cells, whose first ghosts hold the fluxes on each box's
  /// faces.
  void add_fine(const MultiFab& fluxes, double dt);
  void add_coarse(const MultiFab& face_fluxes, double dt);

  /// Gives the coarse cells the difference, and starts again from 0. The sides take turns, so a cell that has
  /// several gains in a fixed order, with no atomics.
  template <class Add>
  void reflux(const Add& add) {
    link_->send_to_coarse(by_fine_);
    for (int side = 0; side < LevelLink::all_sides; ++side) {
      const double factor = outward_of_side(side) / cell_size_[axis_of_side(side)];
      for_each_cell(link_->table(LevelLink::End::coarse, side),
                    Reflux<Add>{link_->pieces(), by_fine(), by_coarse(), factor, add}, "ashlar::reflux", {});
    }
    clear();
  }
  void reflux(MultiFab& coarse);

 private:
  void clear();

  std::shared_ptr<LevelLink> link_;
  RealVect cell_size_;
  IntVect ratio_;
  LevelLink::Values by_fine_, by_coarse_;
};

}  // namespace ashlar::detail
