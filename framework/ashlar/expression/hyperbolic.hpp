// The hyperbolic functions and their inverses, by their definitions in extra precision.
#pragma once

#include "ashlar/expression/exp_log.hpp"

namespace ashlar::detail::elementary {

/// An odd function with slope 1 at the origin, given its value at |x|. Near the origin it rounds to x.
KOKKOS_FORCEINLINE_FUNCTION double odd_extension(double x, double value) {
  return fabs(x) < 0x1p-27 ? x : copysign(value, x);
}

/// (e^x + sign e^-x) / 2, for x >= 0.
KOKKOS_FORCEINLINE_FUNCTION double mean_of_exponentials(double x, double sign) {
  const Exponential e = exp_parts({x, 0});
  const DoubleDouble rising = normalised(e.significand());
  const double weight = x < 40 ? sign * power_of_two(-2 * e.exponent) : 0;
  const double result =
      times_power_of_two(to_double(rising + DoubleDouble{weight, 0} / rising), e.exponent - 1);
  return x > 711 ? infinity : result;
}

KOKKOS_FORCEINLINE_FUNCTION double sinh(double x) {
  return odd_extension(x, mean_of_exponentials(fabs(x), -1));
}
KOKKOS_FORCEINLINE_FUNCTION double cosh(double x) { return mean_of_exponentials(fabs(x), 1); }

KOKKOS_FORCEINLINE_FUNCTION double tanh(double x) {
  // (e^2x - 1) / (e^2x + 1), with both divided by e^2x's power of two.
  const Exponential e = exp_parts({2 * fabs(x), 0});
  const double one = power_of_two(-e.exponent);
  const DoubleDouble fraction = fast_two_sum(e.fraction.high, e.fraction.low);
  DoubleDouble above = fast_two_sum(1 - one, fraction.high);
  above.low += fraction.low;
  const double result = to_double(above / (above + DoubleDouble{2 * one, 0}));
  return copysign(fabs(x) > 20 ? 1 : result, x);
}

/// log x + more, for a positive finite x that is normalised, and a `more` that does not cancel it.
KOKKOS_FORCEINLINE_FUNCTION double log_of_sum(const DoubleDouble& x, double more) {
  const DoubleDouble logarithm = log_parts(x.high);
  return logarithm.high + (logarithm.low + x.low / x.high + more);
}

/// log(x + sqrt(x^2 + one)), where `one` is 1 or -1 and x is not negative.
KOKKOS_FORCEINLINE_FUNCTION double log_of_sum_with_root(double x, double one) {
  const DoubleDouble root = square_root(normalised(two_product(x, x) + DoubleDouble{one, 0}));
  const bool huge = x > 0x1p30;  // The root is x, whose square may overflow.
  const double result = log_of_sum(either(huge, {x, 0}, root + DoubleDouble{x, 0}), huge ? ln2_high : 0);
  return x < infinity ? result : x;
}

KOKKOS_FORCEINLINE_FUNCTION double asinh(double x) {
  return odd_extension(x, log_of_sum_with_root(fabs(x), 1));
}

KOKKOS_FORCEINLINE_FUNCTION double acosh(double x) {
  return x < 1 ? not_a_number : log_of_sum_with_root(x, -1);
}

KOKKOS_FORCEINLINE_FUNCTION double atanh(double x) {
  const double size = fabs(x);
  const double result = 0.5 * log_of_sum(fast_two_sum(1, size) / fast_two_sum(1, -size), 0);
  return odd_extension(x, size < 1 ? result : size == 1 ? infinity : not_a_number);
}

}  // namespace ashlar::detail::elementary
