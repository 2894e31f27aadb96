// Powers and roots: pow, cbrt and hypot.
#pragma once

#include "ashlar/expression/exp_log.hpp"

namespace ashlar::detail::elementary {

KOKKOS_FORCEINLINE_FUNCTION double pow(double x, double y) {
  const double base = fabs(x);
  const DoubleDouble log_base = precise_log(base);
  const double size = exp_of_sum(y * DoubleDouble{with_log_limits(base, log_base.high), log_base.low});
  // An infinite y counts as whole and even.
  const bool y_is_whole = y == std::rint(y);
  const bool y_is_odd = fabs(0.5 * y - std::rint(0.5 * y)) == 0.5;
  const double of_negative = y_is_whole || x == -infinity ? size : not_a_number;
  const double result = times_sign(x < 0 ? of_negative : size, y_is_odd ? x : 1);
  // These are 1 even where y log |x| is a NaN.
  return y == 0 || (fabs(y) == infinity ? base : x) == 1 ? 1 : result;
}

KOKKOS_FORCEINLINE_FUNCTION double cbrt(double x) {
  const double size = fabs(x);
  const DoubleDouble log_size = log_parts(size);
  const Exponential e =
      exp_parts(fast_two_sum(log_size.high, log_size.low) * DoubleDouble{1.0 / 3, 1.850371707708594e-17});
  const double root = size < infinity ? to_double(e.significand()) * power_of_two(e.exponent) : size;
  return copysign(size == 0 ? 0 : root, x);
}

KOKKOS_FORCEINLINE_FUNCTION double hypot(double x, double y) {
  const bool x_is_larger = fabs(x) > fabs(y);
  const double larger = fabs(x_is_larger ? x : y);
  const double smaller = fabs(x_is_larger ? y : x);
  // The scaling keeps the larger square and its low part in range.
  const double exponent = larger > 0x1p300 ? 700 : larger < 0x1p-300 ? -700 : 0;
  const double a = larger * power_of_two(-exponent);
  const double b = smaller * power_of_two(-exponent);
  const double result =
      to_double(square_root(two_product(a, a) + two_product(b, b))) * power_of_two(exponent);
  return smaller == infinity || larger == infinity ? infinity : result;  // even beside a NaN
}

}  // namespace ashlar::detail::elementary
