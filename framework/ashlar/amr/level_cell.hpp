// The cell that `tag_where` and `composite_integral` give their lambdas.
#pragma once

#include "ashlar/kernel/array4.hpp"
#include "ashlar/mesh/geometry.hpp"

namespace ashlar {

class LevelCell {
 public:
  KOKKOS_FORCEINLINE_FUNCTION LevelCell(const Array4<const double>& values, const IntVect& index,
                                        const Geometry& geom, int level, double time)
      : values_(values), index_(index), geom_(geom), level_(level), time_(time) {}

  /// A component of the state, here or in a cell that touches this one. Along a flat axis every offset gives
  /// the same cell.
  KOKKOS_FORCEINLINE_FUNCTION double value(int comp = 0) const { return values_(index_, comp); }
  KOKKOS_FORCEINLINE_FUNCTION double value(int comp, const IntVect& offset) const {
    return values_(index_ + offset * geom_.reach(1), comp);
  }

  /// Half the length of the vector of central differences: about the change over one cell.
  KOKKOS_FORCEINLINE_FUNCTION double gradient(int comp = 0) const {
    const auto squared = [&](int axis) {
      const double difference = value(comp, IntVect::unit(axis)) - value(comp, -IntVect::unit(axis));
      return difference * difference;
    };
    return Kokkos::sqrt(squared(0) + squared(1) + squared(2)) / 2;
  }

  KOKKOS_FORCEINLINE_FUNCTION IntVect index() const { return index_; }
  KOKKOS_FORCEINLINE_FUNCTION RealVect position() const { return geom_.position(index_); }
  KOKKOS_FORCEINLINE_FUNCTION RealVect cell_size() const { return geom_.cell_size(); }
  KOKKOS_FORCEINLINE_FUNCTION int level() const { return level_; }
  KOKKOS_FORCEINLINE_FUNCTION double time() const { return time_; }

 private:
  const Array4<const double>& values_;
  IntVect index_;
  const Geometry& geom_;
  int level_;
  double time_;
};

}  // namespace ashlar
