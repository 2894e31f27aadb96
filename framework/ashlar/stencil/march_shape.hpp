// The shape of the GPU team that takes several steps in one pass.
#pragma once

#include "ashlar/kernel/warp.hpp"
#include "ashlar/stencil/pass.hpp"

namespace ashlar::detail {

/// A team is `warps` warps side by side in y. A warp's lanes lie along x, and each thread owns `rows` rows.
struct MarchShape {
  int warps;
  int rows;
  int teams_at_once;  ///< on one multiprocessor, which bounds a thread's registers

  /// Each step but the last passes a thread's outer rows to the next warps through scratch memory.
  constexpr int scratch_doubles(const StencilShape& stencil, int steps) const {
    return (steps - 1) * 2 * stencil.radius * stencil.ncomp * warps * warp_lanes;
  }

  /// The cells across x and y that are still right after the last step.
  constexpr IntVect tile(const StencilShape& stencil, int steps) const {
    return {warp_lanes - 2 * stencil.radius * steps, warps * rows - 2 * stencil.radius * (steps - 1), 0};
  }

  /// Kokkos 5.0 gives a team a little under 40 KiB.
  constexpr bool fits(const StencilShape& stencil, int steps) const {
    return scratch_doubles(stencil, steps) * sizeof(double) <= 36 * 1024 && tile(stencil, steps)[1] > 0;
  }
};

/// As many rows as an H100's registers hold.
constexpr MarchShape march_shape(const StencilShape& stencil, int steps) {
  if (stencil.radius * stencil.ncomp == 1) return {4, stencil.ncoef == 0 ? 6 : 5, 2};
  const MarchShape wide{8, 1 + stencil.radius, 1};
  return wide.fits(stencil, steps) ? wide : MarchShape{4, 4, 1};
}

}  // namespace ashlar::detail
