// Means over the fine cells or faces that lie on one coarse one.
#pragma once

#include "ashlar/index/box.hpp"

namespace ashlar::detail {

/// The mean of `value(index)` over a box that is 1, 2 or 4 long on each axis. It halves in pairs, so mirror
/// images have the same bits, and equal values have their own.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION double mean_over(const Box& box, const Value& value) {
  const auto mean = [](const double(&v)[4], int count) {
    return count == 1 ? v[0] : count == 2 ? (v[0] + v[1]) / 2 : ((v[0] + v[1]) + (v[2] + v[3])) / 4;
  };
  const IntVect size = box.size();
  const IntVect lo = box.lo();
  double planes[4] = {};
  for (int k = 0; k < size[2]; ++k) {
    double rows[4] = {};
    for (int j = 0; j < size[1]; ++j) {
      double cells[4] = {};
      for (int i = 0; i < size[0]; ++i) cells[i] = value(lo + IntVect(i, j, k));
      rows[j] = mean(cells, size[0]);
    }
    planes[k] = mean(rows, size[1]);
  }
  return mean(planes, size[2]);
}

/// The same bits, faster, from `first` to `first + step`. A step is 1, or 0, which reads each value twice.
template <class Value>
KOKKOS_FORCEINLINE_FUNCTION double mean_of_pairs(const IntVect& first, const IntVect& step,
                                                 const Value& value) {
  const auto row = [&](int j, int k) {
    return (value(first + IntVect(0, j, k)) + value(first + IntVect(step[0], j, k))) / 2;
  };
  return ((row(0, 0) + row(step[1], 0)) / 2 + (row(0, step[2]) + row(step[1], step[2])) / 2) / 2;
}

/// One component of a field, by the faster way that serves.
template <class Field>
KOKKOS_FORCEINLINE_FUNCTION double mean_of(const Field& field, const Box& box, int n) {
  const auto value = [&](const IntVect& index) { return field(index, n); };
  return all_le(box.size(), 2) ? mean_of_pairs(box.lo(), box.size() - 1, value) : mean_over(box, value);
}

}  // namespace ashlar::detail
