// A law's kernels for the edge of a finer level: the coarse fluxes there, and the states that may cross it.
#pragma once

#include "ashlar/amr/edge_fluxes.hpp"
#include "ashlar/finite_volume/fallback.hpp"
#include "ashlar/kernel/host_prefetch.hpp"

namespace ashlar::detail {

/// For an Interpolation, and on the host.
template <class Law>
struct AdmissibleStates {
  static constexpr int ncomp = Law::ncomp;
  Scheme<Law> scheme;

  KOKKOS_FORCEINLINE_FUNCTION bool admits(const typename Scheme<Law>::State& conserved) const {
    return scheme.admits(scheme.primitive(conserved));
  }
};

/// Adds the flux that a stage has used between each coarse cell and the finer level beside it. These faces
/// lie inside the coarse boxes and are few, so they are found again.
template <class Law>
struct AddCoarseFluxes {
  using State = typename Scheme<Law>::State;

  Scheme<Law> scheme;
  const LinkPiece* pieces;
  Patches account;
  const Array4<int>* marks;  ///< null unless the stage fell back

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    const LinkPiece piece = pieces[id];
    const IntVect reach = 1 + IntVect::unit(axis_of_side(piece.side));
    prefetch_on_host(scheme.pass.from[piece.coarse], grow(shift(piece.cells, -piece.shift), reach));
    return typename ByRegion<AddCoarseFluxes>::Bound{*this, id};
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int id, const IntVect& index) const {
    const LinkPiece piece = pieces[id];
    const int axis = axis_of_side(piece.side);
    const IntVect inward = IntVect::unit(axis) * -outward_of_side(piece.side);
    const IntVect varies = scheme.pass.setting.geom.reach(1);
    const CellInField cell = CellInField::at(scheme.pass.from[piece.coarse], varies, index - piece.shift);
    const CellInField covered = cell.moved(inward);
    const bool is_left = inward[axis] > 0;
    bool falls_back = false;
    if (marks != nullptr) {
      const Array4<const int> mark = marks[piece.coarse];
      falls_back = mark(cell.index) != unmarked || mark(covered.index) != unmarked;
    }
    State left{};
    State right{};
    ASHLAR_DETAIL_NO_UNROLL
    for (int side = 0; side < 2; ++side) {
      const CellInField own = (side == 0) == is_left ? cell : covered;
      State face{};
      if (falls_back) {
        face = scheme.primitive((side == 0) == is_left ? cell.load<Law::ncomp>()
                                                       : usable_neighbour(scheme, covered, cell));
      } else {
        const auto faces = reconstruct_afresh(scheme, own, piece.coarse, varies);
        ASHLAR_DETAIL_UNROLL
        for (int each = 0; each < Law::naxes; ++each) {
          if (each == axis) face = side == 0 ? faces.hi[each] : faces.lo[each];
        }
      }
      left = right;
      right = face;
    }
    const State flux = scheme.flux(axis, left, right, is_left ? covered : cell, falls_back);
    const Array4<double> sum = account.of(piece);
    ASHLAR_DETAIL_UNROLL
    for (int n = 0; n < Law::ncomp; ++n) sum(cell.index, n) += scheme.pass.stage.weight * flux[n];
  }
};

}  // namespace ashlar::detail
