// A function of one number, given by rows: linear between them, and constant beyond them.
#pragma once

#include <Kokkos_Macros.hpp>
#include <vector>

namespace ashlar::detail {

/// The number of rows, and then each row's argument and value. The arguments rise.
using Table = std::vector<double>;

/// Two rows, and so a table of its own.
struct TableSegment {
  double x0, y0, x1, y1;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(double x) const {
    return x <= x0 ? y0 : x >= x1 ? y1 : y0 + (y1 - y0) * ((x - x0) / (x1 - x0));
  }
};

/// The segments of a Table. A single row is one of no length.
class TableSegments {
 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit TableSegments(const double* table)
      : rows_(table + 1), last_row_(static_cast<int>(table[0]) - 1) {}

  KOKKOS_FORCEINLINE_FUNCTION int size() const { return last_row_ > 0 ? last_row_ : 1; }

  KOKKOS_FORCEINLINE_FUNCTION TableSegment operator[](int n) const {
    const double* start = row(n);
    const double* end = last_row_ > 0 ? start + 2 : start;
    return {start[0], start[1], end[0], end[1]};
  }

  /// For each x, the last segment that starts at or below it, or else the first.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void find(const double (&x)[Width], int (&found)[Width]) const {
    for (int& first : found) first = 0;
    for (int count = last_row_; count > 1; count -= count / 2) {
      for (int m = 0; m < Width; ++m) found[m] += x[m] >= *row(found[m] + count / 2) ? count / 2 : 0;
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION int find(double x) const {
    int found[1];
    find<1>({x}, found);
    return found[0];
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION const double* row(int n) const { return rows_ + n + n; }

  const double* rows_;
  int last_row_;
};

KOKKOS_INLINE_FUNCTION double interpolate_table(const double* table, double x) {
  const TableSegments segments(table);
  return segments[segments.find(x)](x);
}

}  // namespace ashlar::detail
