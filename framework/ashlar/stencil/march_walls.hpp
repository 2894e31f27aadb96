// Wall conditions inside a GPU pass, applied to the planes that a thread holds in registers.
#pragma once

#include "ashlar/kernel/warp.hpp"
#include "ashlar/stencil/pass.hpp"

namespace ashlar::detail {

/// One thread's part of a plane: its rows, and `Radius` of its neighbours' on each side.
template <int Radius, int NComp, int Rows>
using MarchPlane = double[Rows + 2 * Radius][NComp];

/// Where a marching thread is. One that falls outside `readable` works on the nearest cell, to no effect.
struct MarchPlace {
  int box;
  Box readable;
  int lane;
  int i;
  int j;  ///< of the plane's first row

  KOKKOS_FORCEINLINE_FUNCTION int clamped(int axis, int index) const {
    return Kokkos::min(Kokkos::max(index, readable.lo()[axis]), readable.hi()[axis]);
  }
};

/// Each new plane has its ghosts set across x, then y, then z, which is the order for a whole field.
///
/// With `Uniform`, the weights come from `uniform`, among the kernel's arguments. Looking them up for each
/// point takes registers that a march cannot spare, and is about three times as slow.
template <int Radius, int NComp, int Rows, bool Uniform>
class MarchWalls {
 public:
  static constexpr int held = Rows + 2 * Radius;
  using Plane = MarchPlane<Radius, NComp, Rows>;

  KOKKOS_FORCEINLINE_FUNCTION MarchWalls(const Pass& pass, const MarchPlace& place,
                                         const WallWeights* uniform)
      : pass_(pass), place_(place), uniform_(uniform) {}

  /// Lanes beyond the wall take their value from the lanes inside. Rows from `First` to `held - First` are
  /// set.
  template <int First>
  KOKKOS_FORCEINLINE_FUNCTION void across_x(Plane& plane, int k) const {
    const bool low = reaches(0, 0);
    if (!low && !reaches(0, 1)) return;
    const int side = low && (place_.i < last(0, 0) || !reaches(0, 1)) ? 0 : 1;
    const int layer = (place_.i - last(0, side)) * (2 * side - 1);
    const int lane_of_last = place_.lane + last(0, side) - place_.i;
    const int inward = 1 - 2 * side;
    const IntVect index(last(0, side) - inward * Kokkos::max(layer, 1), place_.j, k);
    ASHLAR_DETAIL_UNROLL
    for (int n = 0; n < NComp; ++n) {
      WallWeights own;
      ASHLAR_DETAIL_UNROLL
      for (int e = 0; Uniform && e < 2 * Radius; ++e) {
        if (side == e / Radius && layer == 1 + e % Radius) own = uniform(n, 0, e / Radius, 1 + e % Radius);
      }
      const bool mirrors = Uniform || segment(n, 0, side).mirrors;
      const bool any_line = !Uniform && segment(n, 0, 0).order + segment(n, 0, 1).order > 0;
      ASHLAR_DETAIL_UNROLL
      for (int r = First; r < held - First; ++r) {
        const double near = from_lane(plane[r][n], lane_of_last + (mirrors ? inward * (layer - 1) : 0));
        const double before = any_line ? from_lane(plane[r][n], lane_of_last + inward) : 0;
        const double value =
            Uniform ? own.reflect(near)
                    : ghost(n, 0, side, index + IntVect(0, r, 0), Kokkos::max(layer, 1), near, near, before);
        if (layer > 0) plane[r][n] = value;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void across_y(Plane& plane, int k) const {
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
        for (int e = 0; e < Radius * NComp; ++e) {
          const int layer = 1 + e / NComp;
          const int n = e % NComp;
          const int to = r + out * layer;
          const int mirror = r - out * (layer - 1);
          // A ghost whose sources this thread lacks is not one that its own rows read.
          if (!holds(to) || !holds(r - out)) continue;
          plane[to][n] = ghost(n, 1, side, {place_.i, place_.j + to, k}, layer, plane[mirror][n], plane[r][n],
                               plane[r - out][n]);
        }
      }
    }
  }

  /// `window` is centred on plane `k`. Low ghosts are set once the planes that they mirror have all arrived.
  KOKKOS_FORCEINLINE_FUNCTION void across_z(Plane (&window)[2 * Radius + 1], int k) const {
    ASHLAR_DETAIL_UNROLL
    for (int e = 0; e < 2 * Radius; ++e) {
      const int side = e / Radius;
      const int layer = 1 + e % Radius;
      const int out = 2 * side - 1;
      const int p = side == 0 ? Radius : 2 * Radius - layer;  // where the last plane inside is
      if (k + p - Radius != last(2, side) || !reaches(2, side)) continue;
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < held * NComp; ++m) {
        const int r = m / NComp;
        const int n = m % NComp;
        window[p + out * layer][r][n] =
            ghost(n, 2, side, {place_.i, place_.j + r, last(2, side) + out * layer}, layer,
                  window[p - out * (layer - 1)][r][n], window[p][r][n], window[p - out][r][n]);
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static constexpr bool holds(int row) { return row >= 0 && row < held; }

  KOKKOS_FORCEINLINE_FUNCTION int last(int axis, int side) const {
    return side == 0 ? pass_.inside.lo()[axis] : pass_.inside.hi()[axis];
  }

  KOKKOS_FORCEINLINE_FUNCTION bool reaches(int axis, int side) const {
    return side == 0 ? place_.readable.lo()[axis] < last(axis, 0)
                     : place_.readable.hi()[axis] > last(axis, 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION const WallSegment& segment(int n, int axis, int side) const {
    return pass_.walls[wall_segment_index(place_.box, n, NComp, axis, side)];
  }

  KOKKOS_FORCEINLINE_FUNCTION const WallWeights& uniform(int n, int axis, int side, int layer) const {
    return uniform_[wall_segment_index(0, n, NComp, axis, side) * Radius + layer - 1];
  }

  KOKKOS_FORCEINLINE_FUNCTION double ghost(int n, int axis, int side, const IntVect& index, int layer,
                                           double mirror, double last_inside, double before_last) const {
    if (Uniform) return uniform(n, axis, side, layer).reflect(mirror);
    const WallSegment& wall = segment(n, axis, side);
    const auto weights = [&] {
      return wall.weights_at(place_.clamped(0, index[0]), place_.clamped(1, index[1]),
                             place_.clamped(2, index[2]));
    };
    return wall.value(layer, weights, wall.mirrors ? mirror : last_inside, before_last);
  }

  const Pass& pass_;
  const MarchPlace& place_;
  const WallWeights* uniform_;
};

}  // namespace ashlar::detail
