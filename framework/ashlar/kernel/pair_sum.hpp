// One GPU thread's part of an exact sum.
#pragma once

#include "ashlar/kernel/exact_sum.hpp"
#include "ashlar/kernel/warp.hpp"

namespace ashlar::detail {

/// The unevaluated sum `high + low`. What it cannot hold goes to `spill(part)`, which must keep it exactly.
struct PairSum {
  double high = 0;
  double low = 0;

  template <class Spill>
  KOKKOS_FORCEINLINE_FUNCTION void add(double term, const Spill& spill) {
    const double leftover = add_to_pair(high, low, term);
    if (leftover == 0) return;
    spill(leftover);
    empty(spill);  // It is then free to follow terms of another size.
  }

  template <class Spill>
  KOKKOS_FORCEINLINE_FUNCTION void empty(const Spill& spill) {
    spill(high);
    spill(low);
    high = low = 0;
  }

  /// Spills the total of a warp's pairs. All its lanes must call this together, and add nothing after.
  template <class Spill>
  KOKKOS_FORCEINLINE_FUNCTION void empty_warp(int lane, const Spill& spill) {
    for (int half = warp_lanes / 2; half > 0; half /= 2) {
      const double other_high = from_neighbour(high, half);
      const double other_low = from_neighbour(low, half);
      if (lane >= half) continue;
      add(other_high, spill);
      add(other_low, spill);
    }
    if (lane == 0) empty(spill);
  }
};

}  // namespace ashlar::detail
