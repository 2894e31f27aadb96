// Takes in the caller's fields: checks them, copies them, and makes an EllipticOperator's matrix.
#pragma once

#include "ashlar/multigrid/matrix.hpp"
#include "ashlar/multigrid/multigrid.hpp"

namespace ashlar::detail::multigrid {

/// An Error unless `field`, which the message calls `name`, is on `layout` and of `type`.
void require_on(const MultiFab& field, const char* name, const Layout& layout, IndexType type = {});

/// Copies component 0's valid points. Within one layout that needs no plan.
void copy_values(MultiFab& to, const MultiFab& from);

/// The matrix of `op` on `working`, which reads the walls from ghosts. The fields of `op` are on `given`. It
/// is stored as fields if there are any, or if `store` says so.
Matrix<double> exact_matrix(const EllipticOperator& op, const Geometry& geom, const Layout& given,
                            const Layout& working, bool store);

}  // namespace ashlar::detail::multigrid
