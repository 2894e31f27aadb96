// The ghosts that no fill reaches, because they lie inside the domain and over no box.
#pragma once

#include "ashlar/field/fab_array.hpp"

namespace ashlar::detail {

/// Gives them the values that they have in `src`, a field of the same shape. Where the boxes cover the domain
/// there are none, and nothing is launched.
void copy_uncovered_ghosts(MultiFab& dst, const MultiFab& src, const Geometry& geom);

}  // namespace ashlar::detail
