// Where a level's cells lie in space, and which axes wrap round.
#pragma once

#include <array>

#include "ashlar/index/box.hpp"
#include "ashlar/index/real_vect.hpp"

namespace ashlar {

/// A plain value, which kernels may capture.
class Geometry {
 public:
  /// `lo` and `hi` are the outer corners of the cells of `domain`.
  Geometry(const Box& domain, const RealVect& lo, const RealVect& hi, const std::array<bool, 3>& periodic);

  KOKKOS_FUNCTION Box domain() const { return domain_; }
  KOKKOS_FUNCTION RealVect lo() const { return lo_; }
  KOKKOS_FUNCTION RealVect hi() const { return hi_; }
  KOKKOS_FUNCTION RealVect cell_size() const { return cell_size_; }
  KOKKOS_FUNCTION bool is_periodic(int axis) const { return periodic_[axis] != 0; }

  /// An axis one cell long is flat: nothing varies along it.
  KOKKOS_FUNCTION bool is_flat(int axis) const { return domain_.size()[axis] == 1; }

  /// `width` on each axis but the flat ones, which get 0: ghost widths, or offsets to neighbours.
  KOKKOS_FUNCTION IntVect reach(int width) const { return min(domain_.size() - 1, 1) * width; }

  /// Along an axis where lo = -hi, points that mirror each other have opposite coordinates to the bit.
  KOKKOS_FUNCTION RealVect position(const IntVect& index, IndexType type = {}) const {
    RealVect point;
    for (int axis = 0; axis < 3; ++axis) {
      const double cells = index[axis] - domain_.lo()[axis] + (type.nodal()[axis] != 0 ? 0.0 : 0.5);
      point[axis] = coordinate(axis, cells);
    }
    return point;
  }

 private:
  // It makes this a literal type, without which g++ cannot look for pointers in a kernel that captures one.
  constexpr Geometry() = default;

  // The upper half of a symmetric axis is measured from hi, so that it is rounded as the lower half is.
  KOKKOS_FUNCTION double coordinate(int axis, double cells_from_lo) const {
    const double cells_to_hi = domain_.size()[axis] - cells_from_lo;
    const bool symmetric = lo_[axis] == -hi_[axis];
    if (symmetric && cells_to_hi == cells_from_lo) return 0;
    if (symmetric && cells_to_hi < cells_from_lo) return hi_[axis] - cells_to_hi * cell_size_[axis];
    return cells_to_hi == 0 ? hi_[axis] : lo_[axis] + cells_from_lo * cell_size_[axis];
  }

  Box domain_;
  RealVect lo_;
  RealVect hi_;
  RealVect cell_size_;
  IntVect periodic_;
};

/// The same space in cells `ratio` times as long, or as short. A ratio of 1 keeps an axis flat.
[[nodiscard]] Geometry coarsen(const Geometry& geom, const IntVect& ratio);
[[nodiscard]] Geometry refine(const Geometry& geom, const IntVect& ratio);

namespace detail {
/// The same space and periodic axes, in other cells.
Geometry with_domain(const Geometry& geom, const Box& domain);

/// How many cells of `fine` a cell of `coarse` spans along each axis.
inline IntVect ratio_between(const Geometry& coarse, const Geometry& fine) {
  return ceil_div(fine.domain().size(), coarse.domain().size());
}
}  // namespace detail

/// The part of a Geometry that decides which points are the same. Pass a Geometry, or nothing for no
/// wrapping.
class Periodicity {
 public:
  Periodicity() = default;
  Periodicity(const Geometry& geom);

  /// Cells in a period along each axis; 0 where it does not wrap.
  IntVect period() const { return period_; }

  friend bool operator==(const Periodicity&, const Periodicity&) = default;

 private:
  IntVect period_;
};

}  // namespace ashlar
