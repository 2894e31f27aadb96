// A built-in wall condition on one side of one box, as kernels see it.
#pragma once

#include <cstdint>

#include "ashlar/index/box.hpp"

namespace ashlar::detail {

/// ghost = scale * mirror + offset.
struct alignas(16) WallWeights {
  double scale = 1;
  double offset = 0;
};

struct WallSegment {
  enum class Kind : std::uint8_t { none, mirror, extrapolate };

  Kind kind = Kind::none;  ///< none where the box's ghosts do not reach the wall
  int axis = 0;
  int outward = 0;
  int last_inside = 0;
  int mirror_sum = 0;
  int order = 0;
  const WallWeights* weights = nullptr;  ///< by a ghost's index: origin + index . stride
  std::int64_t origin = 0;
  std::int64_t stride[3] = {};

  KOKKOS_FORCEINLINE_FUNCTION const WallWeights& weights_at(int i, int j, int k) const {
    return weights[origin + i * stride[0] + j * stride[1] + k * stride[2]];
  }

  KOKKOS_FORCEINLINE_FUNCTION static double reflected(const WallWeights& w, double mirror) {
    return w.scale * mirror + w.offset;
  }

  /// A point on the wall itself is either left alone or set outright, whatever it held.
  KOKKOS_FORCEINLINE_FUNCTION static double on_wall(const WallWeights& w, double held) {
    return w.scale == 0 ? w.offset : held;
  }

  KOKKOS_FORCEINLINE_FUNCTION double extrapolated(int layer, double last, double before_last) const {
    return order == 0 ? last : last + layer * (last - before_last);
  }

  /// The point that a ghost's value comes from; of two, the nearer.
  IntVect source_of(const IntVect& ghost) const {
    return ghost.with(axis, kind == Kind::mirror ? mirror_sum - ghost[axis] : last_inside);
  }

  /// The value of ghost (i, j, k), given `u(i, j, k)` for the points in line with it.
  template <class Values>
  KOKKOS_FORCEINLINE_FUNCTION double ghost(int i, int j, int k, const Values& u) const {
    const auto at = [&](int index) -> double {
      return u(axis == 0 ? index : i, axis == 1 ? index : j, axis == 2 ? index : k);
    };
    const int index = axis == 0 ? i : axis == 1 ? j : k;
    if (kind == Kind::mirror) {
      const WallWeights& w = weights_at(i, j, k);
      return index == last_inside ? on_wall(w, at(index)) : reflected(w, at(mirror_sum - index));
    }
    return extrapolated((index - last_inside) * outward, at(last_inside), at(last_inside - order * outward));
  }
};

/// A segment's place in a plan's table.
KOKKOS_INLINE_FUNCTION constexpr int wall_segment_index(int local_box, int comp, int ncomp, int axis,
                                                        int side) {
  return ((local_box * ncomp + comp) * 3 + axis) * 2 + side;
}

}  // namespace ashlar::detail
