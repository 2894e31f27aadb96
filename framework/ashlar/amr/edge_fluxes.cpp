#include "ashlar/amr/edge_fluxes.hpp"

#include "ashlar/amr/links.hpp"
#include "ashlar/amr/means.hpp"
#include "ashlar/kernel/host_prefetch.hpp"
#include "ashlar/kernel/parallel_for.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

// Ghosts that hold fluxes are not what a checked build takes them for, so it reads out of its sight.
struct AddFluxes {
  const LinkPiece* pieces;
  const Array4<double>* fluxes;
  Patches account;
  IntVect ratio;  // 1 for the coarse level
  IntVect nodal;
  bool is_fine;
  double dt;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int id) const {
    const LinkPiece piece = pieces[id];
    const Array4<const double> box = fluxes[is_fine ? piece.fine : piece.coarse];
    const int axis = axis_of_side(piece.side);
    const int outward = outward_of_side(piece.side);
    const IntVect to_flux = IntVect::unit(axis) * (nodal == 0 || outward > 0 ? outward : 0) -
                            (is_fine ? IntVect(0) : piece.shift);
    const Box corners(cells_facing(piece.cells.lo(), piece.side, ratio).lo(),
                      cells_facing(piece.cells.hi(), piece.side, ratio).hi());
    prefetch_on_host(box, shift(corners, to_flux));
    return
        [flux = Array4<const double>(box.data(), box.box(), box.ncomp()), sum = account.of(piece), piece,
         to_flux, by = ratio, weight = dt, has_flux = nodal == 0 || nodal[axis] != 0](int i, int j, int k) {
          if (!has_flux) return;
          const Box faces = shift(cells_facing({i, j, k}, piece.side, by), to_flux);
          for (int n = 0; n < sum.ncomp(); ++n) {
            sum(IntVect(i, j, k) - piece.shift, n) += weight * mean_of(flux, faces, n);
          }
        };
  }
};

struct AddToCells {
  const Array4<double>* boxes;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int local) const {
    return [field = boxes[local]](const IntVect& cell, int n, double amount) { field(cell, n) += amount; };
  }
};

struct ClearAccounts {
  double* first;
  double* second;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int /*j*/, int /*k*/) const { first[i] = second[i] = 0; }
};

}  // namespace

EdgeFluxes::EdgeFluxes(const LevelPair& levels, int ncomp, const IntVect& margin)
    : link_(link_beside(levels, margin)),
      cell_size_(levels.geom.cell_size()),
      ratio_(levels.ratio),
      by_fine_(link_->make_values(ncomp, /*only_travelling=*/false)),
      by_coarse_(link_->make_values(ncomp, /*only_travelling=*/false)) {
  require(by_fine_.buffer.size() <= std::numeric_limits<int>::max(),
          "a rank cannot hold over 2^31 fluxes on a level's edge; use more ranks");
  clear();
}

void EdgeFluxes::clear() {
  for_box(Box(0, {static_cast<int>(by_fine_.buffer.size()) - 1, 0, 0}),
          ClearAccounts{by_fine().values, by_coarse().values}, "ashlar::clear_fluxes");
}

void EdgeFluxes::add_fine(const MultiFab& fluxes, double dt) {
  const InPhase phase(Phase::exchange, "ashlar::edge_fluxes");
  for_each_cell(
      link_->table(LevelLink::End::fine),
      AddFluxes{link_->pieces(), storage(fluxes).table(), by_fine(), ratio_, fluxes.type().nodal(), true, dt},
      "ashlar::fine_fluxes", {});
}

void EdgeFluxes::add_coarse(const MultiFab& face_fluxes, double dt) {
  const InPhase phase(Phase::exchange, "ashlar::edge_fluxes");
  for_each_cell(link_->table(LevelLink::End::coarse),
                AddFluxes{link_->pieces(), storage(face_fluxes).table(), by_coarse(), 1,
                          face_fluxes.type().nodal(), false, dt},
                "ashlar::coarse_fluxes", {});
}

void EdgeFluxes::reflux(MultiFab& coarse) {
  const InPhase phase(Phase::exchange, "ashlar::reflux");
  begin_sweep(coarse.layout());
  reflux(AddToCells{storage(coarse).table()});
}

}  // namespace ashlar::detail
