// A built-in wall condition on one side of one box, as kernels see it.
#pragma once

#include <cstdint>

#include "ashlar/walls/ghost_rule.hpp"

namespace ashlar::detail {

struct WallSegment : GhostRule {
  const WallWeights* weights = nullptr;  ///< by a ghost's index: origin + index . stride
  std::int64_t origin = 0;
  std::int64_t stride[3] = {};

  KOKKOS_FORCEINLINE_FUNCTION const WallWeights& weights_at(int i, int j, int k) const {
    return weights[origin + i * stride[0] + j * stride[1] + k * stride[2]];
  }
};

/// A segment's place in a plan's table, and the local box and component of the one at `index`.
KOKKOS_INLINE_FUNCTION constexpr int wall_segment_index(int local_box, int comp, int ncomp, int axis,
                                                        int side) {
  return ((local_box * ncomp + comp) * 3 + axis) * 2 + side;
}
KOKKOS_INLINE_FUNCTION constexpr int box_of_segment(int index, int ncomp) { return index / 6 / ncomp; }
KOKKOS_INLINE_FUNCTION constexpr int comp_of_segment(int index, int ncomp) { return index / 6 % ncomp; }

}  // namespace ashlar::detail
