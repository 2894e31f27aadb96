// The read-only fields of a Stencil, on cells and on faces, with the ghosts that its passes read.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "ashlar/field/fab_array.hpp"
#include "ashlar/stencil/pass.hpp"

namespace ashlar::detail {

/// An Error unless `field` has `ncomp` components of centring `type` on `layout`. It calls the field `what`.
void require_stencil_field(const MultiFab& field, const Layout& layout, int ncomp, IndexType type,
                           const char* what);

/// Gives `field` at least `nghost` ghosts, and keeps its valid values.
void widen(MultiFab& field, const IntVect& nghost);

/// All is collective.
class StencilCoefficients {
 public:
  /// The faces start at 0. `width` is that of the ghosts.
  StencilCoefficients(const StencilShape& shape, Layout layout, const Geometry& geom, const IntVect& width,
                      std::optional<MultiFab> on_cells);

  void update_cells(const std::function<void(MultiFab&)>& update);
  void update_faces(const std::function<void(int, MultiFab&)>& update);

  /// Sets the members of `pass` that tell of them, once it has `from`.
  void describe(Pass& pass) const;

 private:
  void fill_cell_ghosts();

  StencilShape shape_;
  Layout layout_;
  Walls mirrors_;
  IntVect width_;
  std::optional<MultiFab> cells_;
  std::array<std::optional<MultiFab>, 3> faces_;  // across the axes that are not flat
};

}  // namespace ashlar::detail
