// Takes in the caller's fields: checks them, copies them, and makes an EllipticOperator's matrix.
#pragma once

#include "ashlar/multigrid/matrix.hpp"
#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar::detail::multigrid {

/// An Error unless `field`, which the message calls `name`, is on `layout` and of `type`.
void require_on(const MultiFab& field, const char* name, const Layout& layout, IndexType type = {});

/// Copies component 0's valid points. Within one layout that needs no plan.
void copy_values(MultiFab& to, const MultiFab& from);

/// Sets `matrix`, which reads the walls from ghosts, to that of `op`, whose fields are on `given`. It is
/// stored as fields if there are any, or if `store` says so. `spare` has its layout and ghosts, and is
/// overwritten.
void set_exact_matrix(Matrix<double>& matrix, const EllipticOperator& op, const Geometry& geom,
                      const Layout& given, bool store, MultiFab& spare);

}  // namespace ashlar::detail::multigrid
