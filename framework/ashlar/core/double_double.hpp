// Numbers of about 32 digits, each the unevaluated sum of two doubles.
#pragma once

#include <Kokkos_Macros.hpp>
#include <cmath>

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

/// a + b, exactly, if a is zero or at least as large as b in magnitude.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble fast_two_sum(double a, double b) {
  const double sum = a + b;
  return {sum, b - (sum - a)};
}

/// a b, rounded. A compiler that contracts cannot fuse this with a later sum, which would count the rounding
/// error twice where it is also carried in a low part.
KOKKOS_FORCEINLINE_FUNCTION double rounded_product(double a, double b) { return std::fma(a, b, 0.0); }

/// a b, exactly unless it underflows.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble two_product(double a, double b) {
  const double product = rounded_product(a, b);
  return {product, std::fma(a, b, -product)};
}

/// a b + c. The low part is right where c - high is exact, as it is if they are within a factor of two.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble two_fma(double a, double b, double c) {
  const double sum = std::fma(a, b, c);
  return {sum, std::fma(a, b, c - sum)};
}

KOKKOS_FORCEINLINE_FUNCTION double to_double(const DoubleDouble& a) { return a.high + a.low; }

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

KOKKOS_FORCEINLINE_FUNCTION DoubleDouble operator*(const DoubleDouble& a, const DoubleDouble& b) {
  const DoubleDouble product = two_product(a.high, b.high);
  return {product.high, std::fma(a.low, b.high, std::fma(a.high, b.low, product.low))};
}

/// `b` must be normalised, and have a finite reciprocal.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble operator/(const DoubleDouble& a, const DoubleDouble& b) {
  const double reciprocal = 1 / b.high;
  const double quotient = rounded_product(a.high, reciprocal);
  return {quotient, std::fma(-quotient, b.low, std::fma(-quotient, b.high, a.high) + a.low) * reciprocal};
}

/// `a` must be normalised.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble square_root(const DoubleDouble& a) {
  const double root = std::sqrt(a.high);
  return {root, (std::fma(-root, root, a.high) + a.low) / (root > 0 ? 2 * root : 1)};
}

}  // namespace ashlar::detail
