// A function of one number, given by rows: linear between them, and constant beyond them.
#pragma once

#include <Kokkos_Macros.hpp>
#include <vector>

namespace ashlar::detail {

/// The number of rows, and then each row's argument and value. The arguments rise.
using Table = std::vector<double>;

KOKKOS_INLINE_FUNCTION double interpolate_table(const double* table, double x) {
  const double* row = table + 1;
  auto rows = static_cast<long>(table[0]);
  if (x <= row[0]) return row[1];
  if (x >= row[2 * rows - 2]) return row[2 * rows - 1];
  if (rows == 1) return x;  // which is NaN
  while (rows > 2) {
    const long half = rows / 2;
    const bool is_above = x >= row[2 * half];
    row += is_above ? 2 * half : 0;
    rows = is_above ? rows - half : half + 1;
  }
  return row[1] + (row[3] - row[1]) * ((x - row[0]) / (row[2] - row[0]));
}

}  // namespace ashlar::detail
