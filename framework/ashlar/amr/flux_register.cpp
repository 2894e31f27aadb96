#include "ashlar/amr/flux_register.hpp"

namespace ashlar {

using detail::require;

namespace {

const Layout& finer_layout(const AmrMesh& mesh, int level) {
  require(level != 0, "FluxRegister: level 0 has no level below it; give the finer of the two");
  return mesh.layout(level);
}

}  // namespace

FluxRegister::FluxRegister(const AmrMesh& mesh, int level, int ncomp)
    : fine_(finer_layout(mesh, level)),
      coarse_(mesh.layout(level - 1)),
      fluxes_({coarse_, fine_, mesh.geometry(level - 1), mesh.ratio()}, std::max(ncomp, 1)) {
  require(ncomp >= 1, "FluxRegister: ncomp must be 1 or more, and is ", ncomp);
}

void FluxRegister::require_fluxes(const MultiFab& flux, const Layout& layout, const char* caller) const {
  const IntVect nodal = flux.type().nodal();
  require(nodal[0] + nodal[1] + nodal[2] == 1, caller, ": fluxes are on faces, and these are on ",
          flux.type());
  require(flux.layout() == layout, caller,
          ": the fluxes are not on the layout that their level had when the "
          "register was made");
  require(flux.ncomp() == fluxes_.by_fine().ncomp, caller, ": the fluxes have ", flux.ncomp(),
          " component(s), and the register ", fluxes_.by_fine().ncomp);
}

void FluxRegister::add_coarse(const MultiFab& flux, double dt) {
  require_fluxes(flux, coarse_, "FluxRegister::add_coarse");
  fluxes_.add_coarse(flux, dt);
}

void FluxRegister::add_fine(const MultiFab& flux, double dt) {
  require_fluxes(flux, fine_, "FluxRegister::add_fine");
  fluxes_.add_fine(flux, dt);
}

void FluxRegister::reflux(MultiFab& coarse) {
  require(coarse.layout() == coarse_ && coarse.type() == IndexType::cell() &&
              coarse.ncomp() == fluxes_.by_fine().ncomp,
          "FluxRegister::reflux: the field must be on the coarse level's cells, with ",
          fluxes_.by_fine().ncomp, " component(s)");
  fluxes_.reflux(coarse);
}

}  // namespace ashlar
