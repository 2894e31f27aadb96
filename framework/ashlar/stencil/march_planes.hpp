// The planes of a field that a marching GPU thread holds in registers.
#pragma once

#include "ashlar/stencil/march_shape.hpp"

namespace ashlar::detail {

/// Where a marching thread is, on the march's axes. One that falls outside `readable` works on the nearest
/// cell, to no effect.
struct MarchPlace {
  int box;
  Box readable;
  int lane;
  int i;
  int j;  ///< of the first row that it holds

  KOKKOS_FORCEINLINE_FUNCTION int clamped(int axis, int index) const {
    return Kokkos::min(Kokkos::max(index, readable.lo()[axis]), readable.hi()[axis]);
  }
};

/// A thread's rows of `Depth` planes, oldest first. The compiler drops those that the kernel never reads.
template <int Depth, int Held, int NComp>
struct PlaneQueue {
  using Plane = double[Held][NComp];

  Plane planes[Depth] = {};

  KOKKOS_FORCEINLINE_FUNCTION Plane& newest() { return planes[Depth - 1]; }

  KOKKOS_FORCEINLINE_FUNCTION void push(const Plane& plane) {
    ASHLAR_DETAIL_UNROLL
    for (int p = 0; p < Depth; ++p) {
      ASHLAR_DETAIL_UNROLL
      for (int e = 0; e < Held * NComp; ++e)
        planes[p][e / NComp][e % NComp] =
            (p + 1 < Depth ? planes[(p + 1) % Depth] : plane)[e / NComp][e % NComp];
    }
  }
};

/// Reads a thread's rows of one box of a field.
template <Span S>
class PlaneReader {
 public:
  KOKKOS_FORCEINLINE_FUNCTION PlaneReader(const Array4<double>& array, const MarchPlace& place)
      : place_(place),
        first_(&array(turned(S, place.readable.lo().with(0, place.clamped(0, place.i))))),
        row_bytes_(array.stride(1) * sizeof(double)),
        rows_(S == Span::xy ? 1 : array.box().size()[1]),
        component_(array.stride(3)) {}

  template <int Held, int NComp>
  KOKKOS_FORCEINLINE_FUNCTION void load(double (&plane)[Held][NComp], int k) const {
    ASHLAR_DETAIL_UNROLL
    for (int e = 0; e < Held * NComp; ++e) plane[e / NComp][e % NComp] = *at(e / NComp, k, e % NComp);
  }

  template <int Depth, int Held, int NComp>
  KOKKOS_FORCEINLINE_FUNCTION void push(PlaneQueue<Depth, Held, NComp>& queue, int k) const {
    double plane[Held][NComp];
    load(plane, k);
    queue.push(plane);
  }

  // Counting in whole rows keeps nvcc from holding each row's offset in each array in a pair of registers.
  KOKKOS_FORCEINLINE_FUNCTION const double* at(int row, int k, int n) const {
    const IntVect lo = place_.readable.lo();
    const unsigned line = (place_.clamped(2, k) - lo[2]) * rows_ +
                          (S == Span::xyz ? place_.clamped(1, place_.j + row) - lo[1] : 0);
    return reinterpret_cast<const double*>(reinterpret_cast<const char*>(first_ + n * component_) +
                                           std::uint64_t{line} * row_bytes_);
  }

 private:
  const MarchPlace& place_;
  const double* first_;
  std::conditional_t<S == Span::xyz, unsigned, std::uint64_t> row_bytes_;
  int rows_;  // from one plane to the next
  std::int64_t component_;
};

/// The values within `Radius` of a thread's cells in one plane, from its own queue and its neighbours'.
template <Span S, int Radius, int Held, int NComp>
class Neighbours {
 public:
  /// Call this, and then `reach_row` for each row that is not in the halo, in order. Both are for plane
  /// `centre`.
  template <class Queue>
  KOKKOS_FORCEINLINE_FUNCTION void start(const Queue& queue, int centre) {
    ASHLAR_DETAIL_UNROLL
    for (int r = 0; r < 2 * halo; ++r) reach_row(queue, centre, r - halo);
  }

  template <class Queue>
  KOKKOS_FORCEINLINE_FUNCTION void reach_row(const Queue& queue, int centre, int row) {
    ASHLAR_DETAIL_UNROLL
    for (int e = 0; e < NComp * width; ++e) {
      const double own = queue.planes[centre - Radius + e % width][row + halo][e / width];
      ASHLAR_DETAIL_UNROLL
      for (int x = 0; x < width; ++x)
        values_[e / width][e % width][row + halo][x] = from_neighbour(own, x - Radius);
    }
  }

  /// On the mesh's axes.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr Strides strides() {
    constexpr int plane = Held * width;
    return {1, S == Span::xyz ? width : S == Span::xy ? plane : 0, S == Span::xy ? 0 : plane, width * plane};
  }
  KOKKOS_FORCEINLINE_FUNCTION const double* at(int row, int dk) const {
    return &values_[0][Radius + (S == Span::xy ? 0 : dk)][row][Radius];
  }

 private:
  static constexpr int width = 2 * Radius + 1;
  static constexpr int halo = S == Span::xyz ? Radius : 0;

  double values_[NComp][width][Held][width];
};

}  // namespace ashlar::detail
