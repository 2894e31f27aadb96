// Wall conditions inside a GPU pass, applied to the planes that a thread holds in registers.
#pragma once

#include "ashlar/stencil/march_planes.hpp"

namespace ashlar::detail {

/// The walls that an item meets. `uniform` ones have their weights among the kernel's arguments. Looking them
/// up for each point takes registers that a march cannot spare, and is about three times as slow.
enum class WallKind : std::uint8_t { none, uniform, varying };

/// Each new plane has its ghosts set across x, then y, then z, which is the order for a whole field. Axes and
/// indices are the march's. A `level` is the number of the pass's steps that a plane has taken.
template <MarchShape Shape, WallKind Kind>
class MarchWalls {
 public:
  static constexpr Span span = Shape.span;
  static constexpr int radius = Shape.stencil.radius;
  static constexpr int ncomp = Shape.stencil.ncomp;
  static constexpr int held = Shape.rows + 2 * Shape.halo();
  static constexpr bool is_uniform = Kind == WallKind::uniform;
  using Plane = double[held][ncomp];

  KOKKOS_FORCEINLINE_FUNCTION MarchWalls(const Pass& pass, const MarchPlace& place,
                                         const WallWeights* uniform)
      : pass_(pass), place_(place), uniform_(uniform) {}

  /// Lanes beyond the wall take their value from the lanes inside. Rows from `First` to `held - First` are
  /// set.
  template <int First>
  KOKKOS_FORCEINLINE_FUNCTION void across_lanes(Plane& plane, int k, int level) const {
    const bool low = reaches(0, 0);
    if (!low && !reaches(0, 1)) return;
    const int side = low && (place_.i < last(0, 0) || !reaches(0, 1)) ? 0 : 1;
    const int layer = (place_.i - last(0, side)) * (2 * side - 1);
    const int lane_of_last = place_.lane + last(0, side) - place_.i;
    const int inward = 1 - 2 * side;
    const int nearest_layer = Kokkos::min(Kokkos::max(layer, 1), int{radius});
    const IntVect index(last(0, side) - inward * nearest_layer, place_.j, k);
    ASHLAR_DETAIL_UNROLL
    for (int n = 0; n < ncomp; ++n) {
      WallWeights own;
      ASHLAR_DETAIL_UNROLL
      for (int e = 0; is_uniform && e < 2 * radius; ++e) {
        if (side == e / radius && layer == 1 + e % radius)
          own = uniform(level, n, 0, e / radius, 1 + e % radius);
      }
      const bool mirrors = is_uniform || segment(level, n, 0, side).mirrors;
      const bool any_line = !is_uniform && segment(level, n, 0, 0).order + segment(level, n, 0, 1).order > 0;
      ASHLAR_DETAIL_UNROLL
      for (int r = First; r < held - First; ++r) {
        const double near = from_lane(plane[r][n], lane_of_last + (mirrors ? inward * (layer - 1) : 0));
        const double before = any_line ? from_lane(plane[r][n], lane_of_last + inward) : 0;
        const double value = is_uniform ? own.reflect(near)
                                        : ghost(level, n, 0, side, index + IntVect(0, r, 0), nearest_layer,
                                                near, near, before);
        if (layer > 0) plane[r][n] = value;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void across_rows(Plane& plane, int k, int level) const {
    ASHLAR_DETAIL_UNROLL
    for (int side = 0; side < 2; ++side) {
      const int out = 2 * side - 1;
      const int row_of_last = last(1, side) - place_.j;
      if (!reaches(1, side) || row_of_last < 0 || row_of_last >= held) continue;
      // Registers have no run-time index, so each row that the wall might follow has code of its own.
      ASHLAR_DETAIL_UNROLL
      for (int r = 0; r < held; ++r) {
        if (r != row_of_last) continue;
        ASHLAR_DETAIL_UNROLL
        for (int e = 0; e < radius * ncomp; ++e) {
          const int layer = 1 + e / ncomp;
          const int n = e % ncomp;
          const int to = r + out * layer;
          const int mirror = r - out * (layer - 1);
          // A ghost whose sources this thread lacks is not one that its own rows read.
          if (!holds(to) || !holds(r - out)) continue;
          plane[to][n] = ghost(level, n, 1, side, {place_.i, place_.j + to, k}, layer, plane[mirror][n],
                               plane[r][n], plane[r - out][n]);
        }
      }
    }
  }

  /// `window` is centred on plane `k`. Low ghosts are set once the planes that they mirror have all arrived.
  KOKKOS_FORCEINLINE_FUNCTION void across_planes(Plane (&window)[2 * radius + 1], int k, int level) const {
    ASHLAR_DETAIL_UNROLL
    for (int e = 0; e < 2 * radius; ++e) {
      const int side = e / radius;
      const int layer = 1 + e % radius;
      const int out = 2 * side - 1;
      const int p = side == 0 ? radius : 2 * radius - layer;  // where the last plane inside is
      if (k + p - radius != last(2, side) || !reaches(2, side)) continue;
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < held * ncomp; ++m) {
        const int r = m / ncomp;
        const int n = m % ncomp;
        window[p + out * layer][r][n] =
            ghost(level, n, 2, side, {place_.i, place_.j + r, last(2, side) + out * layer}, layer,
                  window[p - out * (layer - 1)][r][n], window[p][r][n], window[p - out][r][n]);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static constexpr bool holds(int row) { return row >= 0 && row < held; }

  KOKKOS_FORCEINLINE_FUNCTION int last(int axis, int side) const {
    return (side == 0 ? pass_.inside.lo() : pass_.inside.hi())[turned(span, axis)];
  }

  KOKKOS_FORCEINLINE_FUNCTION bool reaches(int axis, int side) const {
    return side == 0 ? place_.readable.lo()[axis] < last(axis, 0)
                     : place_.readable.hi()[axis] > last(axis, 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION const WallSegment& segment(int level, int n, int axis, int side) const {
    return pass_.walls[level][wall_segment_index(place_.box, n, ncomp, turned(span, axis), side)];
  }

  KOKKOS_FORCEINLINE_FUNCTION const WallWeights& uniform(int level, int n, int axis, int side,
                                                         int layer) const {
    return uniform_[wall_segment_index(level, n, ncomp, turned(span, axis), side) * radius + layer - 1];
  }

  KOKKOS_FORCEINLINE_FUNCTION double ghost(int level, int n, int axis, int side, const IntVect& index,
                                           int layer, double mirror, double last_inside,
                                           double before_last) const {
    if (is_uniform) return uniform(level, n, axis, side, layer).reflect(mirror);
    const WallSegment& wall = segment(level, n, axis, side);
    const auto weights = [&] {
      const IntVect at = turned(span, max(place_.readable.lo(), min(index, place_.readable.hi())));
      return wall.weights_at(at[0], at[1], at[2]);
    };
    return wall.value(layer, weights, wall.mirrors ? mirror : last_inside, before_last);
  }

  const Pass& pass_;
  const MarchPlace& place_;
  const WallWeights* uniform_;
};

}  // namespace ashlar::detail
