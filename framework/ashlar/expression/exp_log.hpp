// The exponential and the logarithms, and their forms in extra precision that other functions build on.
#pragma once

#include "ashlar/expression/float_tools.hpp"

namespace ashlar::detail::elementary {

inline constexpr double ln2_high = 0.6931471805599453;
inline constexpr double ln2_low = 2.3190468138462996e-17;
inline constexpr double log2_e_high = 1.4426950408889634;

/// 2^exponent (1 + fraction). The fraction is in [-0.3, 0.42], and is not normalised.
struct Exponential {
  double exponent;
  DoubleDouble fraction;

  /// 1 + fraction, not normalised.
  KOKKOS_FORCEINLINE_FUNCTION DoubleDouble significand() const {
    const DoubleDouble sum = fast_two_sum(1, fraction.high);
    return {sum.high, sum.low + fraction.low};
  }
};

/// e^x to about 58 bits, for |x| < 1000 and |x.low| < 1e-11.
KOKKOS_FORCEINLINE_FUNCTION Exponential exp_parts(const DoubleDouble& x) {
  const double k = fma(x.high, log2_e_high, integer_shift) - integer_shift;
  const double r = fma(k, -ln2_high, x.high);  // exact
  const double r_low = fma(k, -ln2_low, x.low);
  // (e^r - 1 - r - r^2/2) / r^3 on [-0.347, 0.347]
  const double p =
      polynomial(r, 0.16666666666666669, 0.041666666666666664, 0.008333333333330032, 0.0013888888888886532,
                 0.00019841269863201828, 2.480158731725034e-05, 2.7557268229963227e-06, 2.755728280527787e-07,
                 2.5100494788905042e-08, 2.0911314678813155e-09);
  const DoubleDouble head = two_fma(0.5 * r, r, r);
  const double tail = fma(r * r * r, p, head.low);
  return {k, {head.high, fma(r_low, 1 + head.high + tail, tail)}};
}

/// e^x, rounded, for any x.high.
KOKKOS_FORCEINLINE_FUNCTION double exp_of_sum(const DoubleDouble& x) {
  const Exponential e = exp_parts(x);
  const double result = times_power_of_two(to_double(e.significand()), e.exponent);
  return x.high < -746 ? 0 : x.high > 710 ? infinity : result;
}

KOKKOS_FORCEINLINE_FUNCTION double exp(double x) { return exp_of_sum({x, 0}); }

/// A positive finite number as 2^exponent m, with m within a factor of sqrt(2) of 1. Then log m is 2 atanh of
/// (m - 1) / (m + 1). That quotient is rounded to s, which leaves log m = 2 atanh(s) + remainder / (1 + s).
struct LogArgument {
  double exponent;
  double s;
  double remainder;

  KOKKOS_FORCEINLINE_FUNCTION explicit LogArgument(double x) {
    const bool subnormal = x < 0x1p-1022;
    const std::uint64_t bits = to_bits(x * (subnormal ? 0x1p54 : 1));
    const std::uint64_t biased = (bits + (to_bits(1) - to_bits(0.7071067811865476))) >> 52;
    const double f = from_bits(bits - (biased << 52) + to_bits(1)) - 1;
    exponent = from_bits(to_bits(integer_shift) + biased) - (integer_shift + (subnormal ? 1023 + 54 : 1023));
    s = f / (2 + f);
    remainder = fma(-s, f, fma(-2, s, f));
  }

  /// exponent log 2 + log_m, where |log_m| < 0.35.
  KOKKOS_FORCEINLINE_FUNCTION DoubleDouble plus_exponent(const DoubleDouble& log_m) const {
    const double sum = fma(exponent, ln2_high, log_m.high);
    const double error = fma(exponent, ln2_high, -sum) + log_m.high;
    return {sum, fma(exponent, ln2_low, error) + log_m.low};
  }
};

/// log x to about 58 bits and not normalised, for a positive finite x.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble log_parts(double x) {
  const LogArgument a(x);
  const double z = a.s * a.s;
  // (2 atanh(s) - 2 s) / s^3, in z = s^2 on [0, 0.0295]
  const double p =
      polynomial(z, 0.6666666666666666, 0.4000000000000089, 0.2857142857079543, 0.2222222239356661,
                 0.18181795442371984, 0.1538625044794019, 0.13268485680654427, 0.13089629160674623);
  return a.plus_exponent({2 * a.s, fma(a.s * z, p, fma(a.remainder, z - a.s, a.remainder))});
}

/// log x to about 68 bits, for a positive finite x. A power multiplies this error by up to 745.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble precise_log(double x) {
  const LogArgument a(x);
  const DoubleDouble square = two_product(a.s, a.s);
  const double z = square.high;
  // (2 atanh(s) - 2 s - 2 s^3/3 - 2 s^5/5) / s^7, in z = s^2 on [0, 0.0295]
  const double p =
      polynomial(z, 0.2857142857142857, 0.2222222222222296, 0.18181818181294213, 0.1538461552641044,
                 0.13333314516515007, 0.11766058763899855, 0.10472668590281624, 0.10619513826521365);
  // Horner's rule goes on through 2/5, 2/3 and 2, keeping what each step rounds away.
  DoubleDouble sum = two_fma(z, p, 0.4);
  sum.low -= 2.2204460492503132e-17;
  const auto step = [&](double high, double low) {
    const DoubleDouble next = two_fma(z, sum.high, high);
    sum = {next.high, fma(z, sum.low, fma(square.low, sum.high, next.low + low))};
  };
  step(0.6666666666666666, 3.700743415417188e-17);
  step(2, 0);
  const DoubleDouble series = a.s * sum;
  const double reciprocal = (1 - a.s) * polynomial(z, 1, 1, 1, 1);  // of 1 + s
  return a.plus_exponent({series.high, fma(a.remainder, reciprocal, series.low)});
}

/// `usual` if x is positive and finite, and otherwise the logarithm of x to any base.
KOKKOS_FORCEINLINE_FUNCTION double with_log_limits(double x, double usual) {
  const double below = x == 0 ? -infinity : not_a_number;
  const double above = x < infinity ? usual : x;
  return x > 0 ? above : below;
}

KOKKOS_FORCEINLINE_FUNCTION double log(double x) { return with_log_limits(x, to_double(log_parts(x))); }

KOKKOS_FORCEINLINE_FUNCTION double log2(double x) {
  return with_log_limits(x, to_double(log_parts(x) * DoubleDouble{log2_e_high, 2.0355273740931033e-17}));
}

KOKKOS_FORCEINLINE_FUNCTION double log10(double x) {
  return with_log_limits(x,
                         to_double(log_parts(x) * DoubleDouble{0.4342944819032518, 1.098319650216765e-17}));
}

}  // namespace ashlar::detail::elementary
