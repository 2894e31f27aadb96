// What the elementary functions share: a double's bits, powers of two, and polynomials.
#pragma once

#include <Kokkos_Macros.hpp>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "ashlar/core/double_double.hpp"

namespace ashlar::detail::elementary {

using std::copysign;
using std::fabs;
using std::fma;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double half_pi_high = 1.5707963267948966;
inline constexpr double half_pi_low = 6.123233995736766e-17;

/// Adding this rounds a number below 2^51 to an integer, which the low bits of the sum then hold. Unlike a
/// conversion, that is defined for every double, and AVX2 has it.
inline constexpr double integer_shift = 0x1.8p52;

KOKKOS_FORCEINLINE_FUNCTION std::uint64_t to_bits(double x) { return std::bit_cast<std::uint64_t>(x); }
KOKKOS_FORCEINLINE_FUNCTION double from_bits(std::uint64_t bits) { return std::bit_cast<double>(bits); }

/// x, negated if `sign` has its sign bit set.
KOKKOS_FORCEINLINE_FUNCTION double times_sign(double x, double sign) {
  return from_bits(to_bits(x) ^ (to_bits(sign) & to_bits(-0.0)));
}

/// 2^k, for a whole k from -1022 to 1023.
KOKKOS_FORCEINLINE_FUNCTION double power_of_two(double k) {
  return from_bits(to_bits(k + (integer_shift + 1023)) << 52);
}

/// x 2^k, for x near 1 and a whole k of up to 2000 in magnitude.
KOKKOS_FORCEINLINE_FUNCTION double times_power_of_two(double x, double k) {
  const double half = fma(k, 0.5, integer_shift) - integer_shift;
  return x * power_of_two(half) * power_of_two(k - half);
}

KOKKOS_FORCEINLINE_FUNCTION DoubleDouble either(bool first, const DoubleDouble& a, const DoubleDouble& b) {
  return {first ? a.high : b.high, first ? a.low : b.low};
}

/// c0 + c1 x + c2 x^2 + ..., by Horner's rule.
template <class... Higher>
KOKKOS_FORCEINLINE_FUNCTION double polynomial(double x, double c0, double c1, Higher... higher) {
  if constexpr (sizeof...(higher) > 0) c1 = polynomial(x, c1, higher...);
  return fma(c1, x, c0);
}

}  // namespace ashlar::detail::elementary
