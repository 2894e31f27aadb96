// Ways to take a box apart, on the host.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "ashlar/index/box.hpp"

namespace ashlar::detail {

/// Calls `visit(index)` for every point, in memory order.
template <class Visit>
void for_each_point(const Box& box, Visit&& visit) {
  for (int k = box.lo()[2]; k <= box.hi()[2]; ++k) {
    for (int j = box.lo()[1]; j <= box.hi()[1]; ++j) {
      for (int i = box.lo()[0]; i <= box.hi()[0]; ++i) visit(IntVect(i, j, k));
    }
  }
}

/// The offset of `index` from the low corner of `box`, in memory order.
KOKKOS_INLINE_FUNCTION std::int64_t place_in(const Box& box, const IntVect& index) {
  const IntVect d = index - box.lo();
  return (std::int64_t{d[2]} * box.size()[1] + d[1]) * box.size()[0] + d[0];
}

/// Point `n` of `box` in that order.
inline IntVect nth_point(const Box& box, std::int64_t n) {
  const IntVect size = box.size();
  const std::int64_t row = n / size[0];
  return box.lo() + IntVect(static_cast<int>(n % size[0]), static_cast<int>(row % size[1]),
                            static_cast<int>(row / size[1]));
}

/// Calls `visit(piece)` for `box` cut into `counts` pieces along each axis, as evenly as can be, in memory
/// order.
template <class Visit>
void for_each_even_piece(const Box& box, const IntVect& counts, const Visit& visit) {
  const auto along = [&](int axis, const Box& part, const auto& next) {
    if (counts[axis] == 1) return next(part);
    for (int n = 1, lo = box.lo()[axis]; n <= counts[axis]; ++n) {
      const int end = box.lo()[axis] + static_cast<int>(std::int64_t{box.size()[axis]} * n / counts[axis]);
      next(slice(part, axis, std::exchange(lo, end), end - 1));
    }
  };
  along(2, box, [&](const Box& slab) { along(1, slab, [&](const Box& row) { along(0, row, visit); }); });
}

/// The same pieces as a list.
std::vector<Box> split_evenly(const Box& box, const IntVect& counts);

/// `box` cut into pieces of `size`, with smaller ones at the high sides, in memory order.
std::vector<Box> split_by_size(const Box& box, const IntVect& size);

/// A piece of `box` for each weight, in proportion as nearly as flat cuts allow. A piece may be empty.
std::vector<Box> split_by_weights(const Box& box, std::span<const double> weights);

/// `box` cut into runs of memory that hold at most `most` points each, in memory order.
std::vector<Box> split_by_points(const Box& box, int most);

/// How many of those runs lie along each axis.
IntVect counts_for_points(const Box& box, int most);

/// `valid` and `width` layers round it, as disjoint boxes. `faces_only` leaves out edges and corners.
std::vector<Box> with_ghosts(const Box& valid, const IntVect& width, bool faces_only);

/// `coarsen` and `refine` of a box of cells, with an Error unless the result covers just the same space.
Box coarsen_exactly(const Box& cells, const IntVect& ratio);
Box refine_exactly(const Box& cells, const IntVect& ratio);

/// Removes the points of `hole` from `pieces`, which stay disjoint.
void subtract(std::vector<Box>& pieces, const Box& hole);

}  // namespace ashlar::detail
