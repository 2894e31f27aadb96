#include "ashlar/stencil/stencil_coefficients.hpp"

namespace ashlar::detail {

void require_stencil_field(const MultiFab& field, const Layout& layout, int ncomp, IndexType type,
                           const char* what) {
  require(field.ncomp() == ncomp && field.type() == type, "Stencil: the ", what, " must have ", ncomp,
          " component(s) on ", type, ", and has ", field.ncomp(), " on ", field.type());
  require(field.layout() == layout, "Stencil: the ", what,
          " and the Stencil are on different layouts; use copy_from first");
}

void widen(MultiFab& field, const IntVect& nghost) {
  if (all_le(nghost, field.nghost())) return;
  MultiFab wider(field.layout(), field.ncomp(), max(nghost, field.nghost()), field.type());
  wider.copy_from(field);
  field = std::move(wider);
}

StencilCoefficients::StencilCoefficients(const StencilShape& shape, Layout layout, const Geometry& geom,
                                         const IntVect& width, std::optional<MultiFab> on_cells)
    : shape_(shape),
      layout_(std::move(layout)),
      mirrors_(Walls(geom).set(Wall::even())),
      width_(width),
      cells_(std::move(on_cells)) {
  require(cells_ || shape.ncoef == 0, "Stencil: NCoef is ", shape.ncoef, ", and no coefficients were given");
  if (cells_) fill_cell_ghosts();
  for (int axis = 0; axis < 3; ++axis) {
    if (shape.nface > 0 && !geom.is_flat(axis))
      faces_[axis].emplace(layout_, shape.nface, width, IndexType::face(axis));
  }
}

void StencilCoefficients::fill_cell_ghosts() {
  require_stencil_field(*cells_, layout_, shape_.ncoef, IndexType::cell(), "coefficient field");
  widen(*cells_, width_);
  cells_->fill_boundary(mirrors_, 0, {.width = width_});
}

void StencilCoefficients::update_cells(const std::function<void(MultiFab&)>& update) {
  if (!cells_) throw Error("Stencil::update_coefficients: NCoef is 0, so there are none");
  update(*cells_);
  fill_cell_ghosts();
}

// No step is taken beyond a wall, so the faces there are never used.
void StencilCoefficients::update_faces(const std::function<void(int, MultiFab&)>& update) {
  require(shape_.nface > 0, "Stencil::update_face_coefficients: NFace is 0, so there are none");
  for (int axis = 0; axis < 3; ++axis) {
    if (!faces_[axis]) continue;
    MultiFab& faces = *faces_[axis];
    update(axis, faces);
    require_stencil_field(faces, layout_, shape_.nface, IndexType::face(axis), "field of face coefficients");
    widen(faces, width_);
    faces.fill_boundary(mirrors_.geometry(), {.width = width_});
  }
}

void StencilCoefficients::describe(Pass& pass) const {
  const auto table = [&](const std::optional<MultiFab>& field) {
    return field ? storage(*field).table() : pass.from;
  };
  pass.coefficients = table(cells_);
  for (int axis = 0; axis < 3; ++axis) pass.faces[axis] = table(faces_[axis]);
}

}  // namespace ashlar::detail
