// Where a step writes the cells at a box's sides a second time: in the ghosts of the rank's other boxes.
#pragma once

#include <cstdint>

#include "ashlar/kernel/array4.hpp"
#include "ashlar/kernel/launch.hpp"

namespace ashlar::detail {

/// The ghosts that copy one face, edge or corner of a box.
struct alignas(16) GhostTarget {
  std::int64_t origin = 0;  ///< from the box's own first element to where cell (0, 0, 0) would go
  std::int64_t row = 0;     ///< 0 if there are none
  std::int64_t plane = 0;
  std::int64_t component = 0;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t place(const IntVect& cell, int n) const {
    return origin + n * component + cell[2] * plane + cell[1] * row + cell[0];
  }
};

/// A direction is -1, 0 or 1 on each axis, for the low side, the whole length, and the high side.
struct GhostTargets {
  static constexpr int directions = 27;

  const GhostTarget* table = nullptr;  ///< or null, if nothing is to be written
  IntVect nghost;                      ///< the field's
  IntVect width;                       ///< of a side

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int index(int box, const IntVect& direction) {
    return box * directions + 13 + direction[0] + 3 * direction[1] + 9 * direction[2];
  }

  /// The cells of a box that are at none of its sides.
  KOKKOS_FORCEINLINE_FUNCTION Box interior(const Array4<double>& array) const {
    return grow(array.box(), -(nghost + width));
  }

  /// The cells of `valid` that go in `direction`.
  Box side(const Box& valid, const IntVect& direction) const {
    const IntVect rest = valid.size() - width;
    return {valid.lo() + max(direction, 0) * rest, valid.hi() + min(direction, 0) * rest};
  }

  /// Writes one cell's `values` to each ghost that copies it. `data` and `inner` are of its box.
  template <std::size_t NComp>
  KOKKOS_FORCEINLINE_FUNCTION void write(int box, double* data, const Box& inner, const IntVect& cell,
                                         const Kokkos::Array<double, NComp>& values) const {
    const IntVect outward = max(min(cell - inner.hi(), 1), 0) + min(max(cell - inner.lo(), -1), 0);
    const unsigned axes =
        (outward[0] != 0 ? 1U : 0) | (outward[1] != 0 ? 2U : 0) | (outward[2] != 0 ? 4U : 0);
    ASHLAR_DETAIL_NO_UNROLL
    for (unsigned some = axes; some != 0; some = (some - 1) & axes) {
      const IntVect chosen(static_cast<int>(some & 1U), static_cast<int>(some >> 1U & 1U),
                           static_cast<int>(some >> 2U));
      const GhostTarget target = table[index(box, outward * chosen)];
      if (target.row == 0) continue;
      ASHLAR_DETAIL_UNROLL
      for (int n = 0; n < int{NComp}; ++n) data[target.place(cell, n)] = values[n];
    }
  }
};

}  // namespace ashlar::detail
