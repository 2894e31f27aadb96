// Feeds the points of a box to a LaneMachine, a row at a time.
#pragma once

#include "ashlar/expression/lane_machine.hpp"
#include "ashlar/kernel/array4.hpp"
#include "ashlar/mesh/geometry.hpp"

namespace ashlar::detail {

/// Memory would otherwise stand idle while the lanes are worked on.
template <class T>
void prefetch_row(const T* row, int count) {
  constexpr int line = 64 / sizeof(T);
  for (int n = 0; n < count; n += line) __builtin_prefetch(row + n);
}

/// Calls `visit(start, count, first_row)` for rows of `box` that fit the lanes, having loaded `num_variables`
/// components of `variables`. Rows with the same i come together, and `first_row` marks the first of them.
template <class Visit>
void for_each_row_of_lanes(LaneMachine& lanes, const Box& box, const Array4<const double> variables,
                           int num_variables, const Visit& visit) {
  for (int first = box.lo()[0]; first <= box.hi()[0]; first += LaneMachine::width) {
    const int count = std::min(LaneMachine::width, box.hi()[0] + 1 - first);
    for (int k = box.lo()[2]; k <= box.hi()[2]; ++k) {
      for (int j = box.lo()[1]; j <= box.hi()[1]; ++j) {
        for (int v = 0; v < num_variables; ++v) {
          double* const input = lanes.input(first_variable + v);
          for (int n = 0; n < count; ++n) input[n] = variables(first + n, j, k, v);
          if (j < box.hi()[1]) prefetch_row(&variables(first, j + 1, k, v), count);
        }
        visit(IntVect(first, j, k), count, j == box.lo()[1] && k == box.lo()[2]);
      }
    }
  }
}

/// The values at the points of one such row.
inline const double* run_on_row(LaneMachine& lanes, const Geometry& geom, IndexType type,
                                const IntVect& start, int count, bool first_row) {
  for (int n = 0; first_row && n < count; ++n)
    lanes.input(0)[n] = geom.position(start.with(0, start[0] + n), type)[0];
  const RealVect position = geom.position(start, type);
  return lanes.run_row(count, position[1], position[2], first_row);
}

}  // namespace ashlar::detail
