// A kernel's view of a rank's particles, and of the boxes that they live on.
#pragma once

#include <cstdint>

#include "ashlar/kernel/launch.hpp"
#include "ashlar/mesh/geometry.hpp"

namespace ashlar::detail {

/// Measures positions in one level's cells. The result depends on no box, and never falls as x rises.
struct CellMeasure {
  RealVect lo;
  RealVect cells_per_length;  ///< 0 along a flat axis, where every position is at the first point
  IntVect first_cell;
  IntVect step;  ///< to the next point: 1, or 0 along a flat axis

  KOKKOS_FORCEINLINE_FUNCTION double cells_from_lo(int axis, double x) const {
    return (x - lo[axis]) * cells_per_length[axis];
  }

  /// For a position in the domain.
  KOKKOS_FORCEINLINE_FUNCTION IntVect cell_at(const RealVect& x) const {
    return first_cell + IntVect(static_cast<int>(cells_from_lo(0, x[0])),
                                static_cast<int>(cells_from_lo(1, x[1])),
                                static_cast<int>(cells_from_lo(2, x[2])));
  }
};

/// One of this rank's boxes. Homes are numbered level by level, and the last is for particles that have none.
struct Home {
  RealVect safe_lo;  ///< A particle between these two surely belongs here.
  RealVect safe_hi;
  CellMeasure measure;
  Box box;
  int level = 0;
  std::int64_t cells_before = 0;  ///< in the earlier homes

  KOKKOS_FORCEINLINE_FUNCTION bool surely_holds(const RealVect& x) const {
    int outside = 0;  // There is no branch, so that kernels vectorise.
    ASHLAR_DETAIL_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      outside |= (x[axis] >= safe_lo[axis] ? 0 : 1) | (x[axis] <= safe_hi[axis] ? 0 : 1);
    return outside == 0;
  }

  /// A cell's place among those of all the homes. They go along x in pencils of 4 by 4, so that particles
  /// which have drifted since they were sorted still find their neighbours' points in the cache.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t place_of(const IntVect& cell) const {
    const IntVect at = cell - box.lo();
    const IntVect size = box.hi() - box.lo() + 1;
    const int j = at[1] & ~3;
    const int k = at[2] & ~3;
    const int width = Kokkos::min(size[1] - j, 4);
    const int height = Kokkos::min(size[2] - k, 4);
    return cells_before + (std::int64_t{k} * size[1] + std::int64_t{j} * height) * size[0] +
           (std::int64_t{at[0]} * height + at[2] - k) * width + at[1] - j;
  }
};

/// A particle's tag holds its home, or the rank that it is leaving for, and two bits of state. A particle
/// that moves between a rank's boxes so changes its tag, and nothing is copied.
namespace tag {

inline constexpr int settled = 0;
inline constexpr int stray = 1;  ///< It may have left its home.
inline constexpr int leaving = 2;
inline constexpr int removed = 3;

KOKKOS_FORCEINLINE_FUNCTION int make(int owner, int state) { return owner * 4 + state; }
KOKKOS_FORCEINLINE_FUNCTION int owner(int tag) { return tag >> 2; }
KOKKOS_FORCEINLINE_FUNCTION int state(int tag) { return tag & 3; }

}  // namespace tag

/// The columns are x, y, z, the id, the reals and the integers, each of 8 bytes a particle.
struct ParticleArrays {
  static constexpr int id_column = 3;
  static constexpr int first_attribute = 4;

  void* const* columns = nullptr;
  int* tags = nullptr;
  const Home* homes = nullptr;
  int nreal = 0;
  int ninteger = 0;

  KOKKOS_FORCEINLINE_FUNCTION int ncolumns() const { return first_attribute + nreal + ninteger; }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* column(int index) const {
    return static_cast<T*>(columns[index]);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t& id(int n) const { return column<std::int64_t>(id_column)[n]; }
  KOKKOS_FORCEINLINE_FUNCTION const Home& home(int n) const { return homes[tag::owner(tags[n])]; }

  KOKKOS_FORCEINLINE_FUNCTION RealVect position(int n) const {
    return {column<double>(0)[n], column<double>(1)[n], column<double>(2)[n]};
  }

  KOKKOS_FORCEINLINE_FUNCTION void set_position(int n, const RealVect& x) const {
    column<double>(0)[n] = x[0];
    column<double>(1)[n] = x[1];
    column<double>(2)[n] = x[2];
  }

  /// A particle with attributes of 0, which has yet to be placed.
  KOKKOS_FORCEINLINE_FUNCTION void create(int n, std::int64_t new_id, const RealVect& x, int home) const {
    set_position(n, x);
    id(n) = new_id;
    for (int c = first_attribute; c < ncolumns(); ++c) column<std::uint64_t>(c)[n] = 0;
    tags[n] = tag::make(home, tag::stray);
  }
};

/// A CPU's own prefetcher falls behind when a loop reads in bursts. Reaching past the end does no harm.
template <class T>
void prefetch_run(const T* values, int first, int count) {
  const auto start = reinterpret_cast<std::uintptr_t>(values) + sizeof(T) * first;
  for (std::size_t at = 0; at < sizeof(T) * count; at += 64)
    __builtin_prefetch(reinterpret_cast<const void*>(start + at));
}

inline void prefetch_positions(const ParticleArrays& arrays, int first, int count) {
  for (int axis = 0; axis < 3; ++axis) prefetch_run(arrays.column<double>(axis), first, count);
  prefetch_run(arrays.tags, first, count);
}

}  // namespace ashlar::detail
