// Numbers of about 32 digits, each the unevaluated sum of two doubles.
#pragma once

#include "ashlar/runtime/backend.hpp"

namespace ashlar::detail {

struct DoubleDouble {
  double high = 0;
  double low = 0;
};

/// a + b, exactly.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble two_sum(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

/// a b, exactly unless it underflows.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble two_product(double a, double b) {
  const double product = a * b;
  return {product, Kokkos::fma(a, b, -product)};
}

/// The same number, with `high` the nearest double to it. Sums and products need that of their operands only
/// where terms have cancelled.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble normalised(const DoubleDouble& a) { return two_sum(a.high, a.low); }

KOKKOS_FORCEINLINE_FUNCTION DoubleDouble operator+(const DoubleDouble& a, const DoubleDouble& b) {
  const DoubleDouble sum = two_sum(a.high, b.high);
  return {sum.high, sum.low + (a.low + b.low)};
}

KOKKOS_FORCEINLINE_FUNCTION DoubleDouble operator-(const DoubleDouble& a, const DoubleDouble& b) {
  return a + DoubleDouble{-b.high, -b.low};
}

KOKKOS_FORCEINLINE_FUNCTION DoubleDouble operator*(double a, const DoubleDouble& b) {
  const DoubleDouble product = two_product(a, b.high);
  return {product.high, product.low + a * b.low};
}

}  // namespace ashlar::detail
