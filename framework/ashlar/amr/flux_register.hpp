// Keeps a conservation law's totals across the edge of a level.
#pragma once

#include "ashlar/amr/amr_mesh.hpp"
#include "ashlar/amr/edge_fluxes.hpp"

namespace ashlar {

/// For du/dt + div(flux) = 0, between `level` and the one below. It is for the layouts that those have now,
/// so make another after a regrid. All members are collective.
class FluxRegister {
 public:
  FluxRegister(const AmrMesh& mesh, int level, int ncomp);

  /// `flux` is per area and time, on the faces across one axis, and has acted for `dt`. Call each for every
  /// axis that is not flat, in every step or stage of its level.
  void add_coarse(const MultiFab& flux, double dt);
  void add_fine(const MultiFab& flux, double dt);

  /// Corrects the coarse cells beside the level, as if they had used the fine fluxes. The register is then
  /// empty.
  void reflux(MultiFab& coarse);

 private:
  void require_fluxes(const MultiFab& flux, const Layout& layout, const char* caller) const;

  Layout fine_;
  Layout coarse_;
  detail::EdgeFluxes fluxes_;
};

}  // namespace ashlar
