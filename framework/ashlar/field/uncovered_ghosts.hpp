// The ghosts that no fill reaches, because they lie inside the domain and over no box.
#pragma once

#include "ashlar/field/fab_array.hpp"

namespace ashlar::detail {

/// Copies component `n`. Ghosts may be unfilled or stale, so it reads out of a checked build's sight.
struct CopyUnwatched {
  int n;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& to,
                                  const Array4<const double>& from) const {
    to(i, j, k, n) = Array4<const double>(from.data(), from.box(), from.ncomp())(i, j, k, n);
  }
};

/// Gives them the values that they have in `src`, a field of the same shape. Where the boxes cover the domain
/// there are none, and nothing is launched.
void copy_uncovered_ghosts(MultiFab& dst, const MultiFab& src, const Geometry& geom);

}  // namespace ashlar::detail
