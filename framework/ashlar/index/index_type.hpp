// Centring: where in a cell an index points.
#pragma once

#include "ashlar/index/int_vect.hpp"

namespace ashlar {

/// Along each axis, index i is either the centre of cell i or, if that axis is nodal, its low side.
class IndexType {
 public:
  constexpr IndexType() = default;

  KOKKOS_FUNCTION static constexpr IndexType cell() { return IndexType(0); }
  KOKKOS_FUNCTION static constexpr IndexType node() { return IndexType(7); }
  /// The faces whose normal is `axis`.
  KOKKOS_FUNCTION static constexpr IndexType face(int axis) { return IndexType(1 << axis); }
  /// The edges that run along `axis`.
  KOKKOS_FUNCTION static constexpr IndexType edge(int axis) { return IndexType(7 ^ (1 << axis)); }

  /// 1 on each nodal axis, 0 on the others.
  KOKKOS_FUNCTION constexpr IntVect nodal() const { return {bits_ & 1, (bits_ >> 1) & 1, bits_ >> 2}; }

  KOKKOS_FUNCTION friend constexpr bool operator==(IndexType a, IndexType b) { return a.bits_ == b.bits_; }

  friend std::ostream& operator<<(std::ostream& out, IndexType type) {
    constexpr const char* names[] = {"cells",   "x faces", "y faces", "z edges",
                                     "z faces", "y edges", "x edges", "nodes"};
    return out << names[type.bits_];
  }

 private:
  KOKKOS_FUNCTION constexpr explicit IndexType(int bits) : bits_(bits) {}

  int bits_ = 0;
};

}  // namespace ashlar
