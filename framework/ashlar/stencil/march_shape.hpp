// The shape of the GPU team that takes several steps in one pass.
#pragma once

#include "ashlar/kernel/warp.hpp"
#include "ashlar/stencil/pass.hpp"

namespace ashlar::detail {

/// The axes that are not flat. A line along x counts as `xz`.
enum class Span : std::uint8_t { xyz, xy, xz };

constexpr Span span_of(const IntVect& varies) {
  return varies[1] == 0 ? Span::xz : varies[2] == 0 ? Span::xy : Span::xyz;
}

/// A march has its own axes: lanes lie along 0, rows along 1, and it advances along 2. They are the mesh's,
/// except that y and z change places in the xy plane. So each of these maps either way.
KOKKOS_INLINE_FUNCTION constexpr int turned(Span span, int axis) {
  return span == Span::xy && axis > 0 ? 3 - axis : axis;
}
KOKKOS_INLINE_FUNCTION constexpr IntVect turned(Span span, const IntVect& v) {
  return span == Span::xy ? IntVect(v[0], v[2], v[1]) : v;
}
KOKKOS_INLINE_FUNCTION constexpr Box turned(Span span, const Box& box) {
  return {turned(span, box.lo()), turned(span, box.hi())};
}

/// A team is `warps` warps side by side in y, and each thread owns `rows` rows. In a plane there is one row,
/// and the warps lie end to end. They then overlap, and share nothing.
struct MarchShape {
  StencilShape stencil;
  int steps;
  Span span;
  int warps;
  int rows;
  int teams_at_once;  ///< on one multiprocessor, which bounds a thread's registers

  /// The rows of its neighbours that a thread holds on each side of its own.
  constexpr int halo() const { return span == Span::xyz ? stencil.radius : 0; }

  /// Each step but the last passes a thread's outer rows to the next warps through scratch memory.
  constexpr int scratch_doubles() const {
    return (steps - 1) * 2 * halo() * stencil.ncomp * warps * warp_lanes;
  }

  /// The lanes and rows that are still right after the last step.
  constexpr IntVect tile() const {
    const int lanes = warp_lanes - 2 * stencil.radius * steps;
    if (span != Span::xyz) return {warps * lanes, 1, 0};
    return {lanes, warps * rows - 2 * halo() * (steps - 1), 0};
  }

  /// Kokkos 5.0 gives a team a little under 40 KiB.
  constexpr bool fits() const { return scratch_doubles() * sizeof(double) <= 36 * 1024 && tile()[1] > 0; }
};

/// As many rows as an H100's registers hold.
constexpr MarchShape march_shape(const StencilShape& stencil, int steps, Span span) {
  if (span != Span::xyz) return {stencil, steps, span, 4, 1, stencil.is_light() ? 8 : 1};
  if (stencil.radius * stencil.ncomp == 1) {
    if (stencil.coefficients() == 0) return {stencil, steps, span, 4, 6, 2};
    if (stencil.coefficients() == 1) return {stencil, steps, span, 4, 5, 2};
    if (stencil.coefficients() <= 3) return {stencil, steps, span, 8, 7 - steps, 1};
    return {stencil, steps, span, 8, steps == 4 ? 2 : 6 - steps, 1};
  }
  const MarchShape wide{stencil, steps, span, 8, 1 + stencil.radius, 1};
  return wide.fits() ? wide : MarchShape{stencil, steps, span, 4, 4, 1};
}

}  // namespace ashlar::detail
