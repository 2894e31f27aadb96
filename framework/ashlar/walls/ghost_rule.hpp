// The one rule for a ghost beyond a built-in wall. Fills, stencils' passes and multigrid all take it from
// here.
#pragma once

#include <Kokkos_MathematicalFunctions.hpp>
#include <cstdint>

#include "ashlar/index/int_vect.hpp"

namespace ashlar::detail {

/// ghost = scale * mirror + offset.
struct alignas(16) WallWeights {
  double scale = 1;
  double offset = 0;

  KOKKOS_FORCEINLINE_FUNCTION double reflect(double mirror) const { return scale * mirror + offset; }
};

/// a phi + b dphi/dn = c at one point of a wall, for a ghost that is `h` from its mirror.
struct Robin {
  double a, b, c;

  KOKKOS_FUNCTION bool is_finite() const {
    return Kokkos::isfinite(a) && Kokkos::isfinite(b) && Kokkos::isfinite(c);
  }

  /// Where it is 0, the condition determines no ghost.
  KOKKOS_FUNCTION double divisor(double h) const { return a * h + 2 * b; }
  KOKKOS_FUNCTION WallWeights weights(double h) const {
    return {(2 * b - a * h) / divisor(h), c * (2 * h / divisor(h))};
  }

  /// (1 - scale) / 2, without the cancellation: 1 for a Dirichlet condition, and 0 for a Neumann one.
  double dirichlet_fraction(double h) const { return a * h / divisor(h); }

  /// Only a Dirichlet condition gives a value to a point on the wall itself.
  KOKKOS_FUNCTION WallWeights weights_on_wall() const {
    return b == 0 && a != 0 ? WallWeights{0, c / a} : WallWeights{};
  }
};

/// Which points a ghost comes from, and how. Indices are along `axis`.
struct GhostRule {
  bool mirrors = false;  ///< or else it extrapolates
  int axis = 0;
  int outward = 0;
  int last_inside = 0;
  int mirror_sum = 0;
  int order = 0;  ///< of the extrapolation

  /// Layer 0 is on the wall, for a field that is nodal across it.
  KOKKOS_FORCEINLINE_FUNCTION int layer(int ghost) const { return (ghost - last_inside) * outward; }
  KOKKOS_FORCEINLINE_FUNCTION int source(int ghost) const {
    return mirrors ? mirror_sum - ghost : last_inside;
  }
  KOKKOS_FORCEINLINE_FUNCTION int second_source() const { return last_inside - order * outward; }

  /// From the values at the two sources. `weights()` is called only if it mirrors.
  template <class Weights>
  KOKKOS_FORCEINLINE_FUNCTION double value(int in_layer, const Weights& weights, double first,
                                           double second) const {
    if (!mirrors) return order == 0 ? first : first + in_layer * (first - second);
    const WallWeights w = weights();
    // A point on the wall is either left alone or set outright, whatever it held.
    if (in_layer == 0) return w.scale == 0 ? w.offset : first;
    return w.reflect(first);
  }
};

/// On a split wall, the scale in this layer of the weights is the order of extrapolation, or -1 to mirror.
inline constexpr int order_layer = -1;

/// The order there of a ghost that is given outright. It mirrors, with a scale of 0.
inline constexpr int fixed_order = -2;

/// The rule on one side of one box, as kernels see it.
struct WallSegment : GhostRule {
  const WallWeights* weights = nullptr;  ///< by a ghost's index: origin + index . stride
  std::int64_t origin = 0;
  std::int64_t stride[3] = {};

  KOKKOS_FORCEINLINE_FUNCTION const WallWeights& weights_at(int i, int j, int k) const {
    return weights[origin + i * stride[0] + j * stride[1] + k * stride[2]];
  }

  /// A split wall's order in line with `ghost`.
  KOKKOS_FORCEINLINE_FUNCTION double order_at(const IntVect& ghost) const {
    const IntVect mark = ghost.with(axis, last_inside + outward * order_layer);
    return weights_at(mark[0], mark[1], mark[2]).scale;
  }

  /// The rule in line with `ghost`, if this wall is split. `order` is then the highest that the domain
  /// allows.
  KOKKOS_FORCEINLINE_FUNCTION WallSegment split_at(const IntVect& ghost) const {
    const double wanted = order_at(ghost);
    WallSegment here = *this;
    here.mirrors = wanted < 0;
    here.order = wanted > 0 ? order : 0;
    return here;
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
