// Compares what a formula is at the cells' centres with what it is between them, at time 0.
#pragma once

#include "ashlar/expression/formula.hpp"
#include "ashlar/field/fab_array.hpp"

namespace ashlar::detail::diffusion {

/// These take expressions, whose variable is `phi`, and are collective. This is the share of a load's
/// integral that the centres see.
double share_at_centres(const Formula& load, const MultiFab& phi, const Geometry& geom);

/// Whether a load is much greater just outside the grid than anywhere in it, as the tail of a beam is.
bool lies_outside(const Formula& load, const MultiFab& phi, const Geometry& geom);

/// Whether the centres miss one of a material's values, or misjudge how much of it there is.
bool has_a_thin_part(const Formula& material, const MultiFab& phi, const Geometry& geom);

}  // namespace ashlar::detail::diffusion
