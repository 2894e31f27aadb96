// The sine, cosine and tangent.
#pragma once

#include "ashlar/expression/float_tools.hpp"

namespace ashlar::detail::elementary {

/// quadrant pi/2 + rest, where |rest| is at most about pi/4. Only the quadrant's two lowest bits count.
struct ReducedAngle {
  std::uint64_t quadrant;
  DoubleDouble rest;
};

/// Whether `sin_of_small`, `cos_of_small` and `tan_of_small` may be given x, as they may a NaN.
KOKKOS_FORCEINLINE_FUNCTION bool is_small_angle(double x) { return !(fabs(x) >= 0x1p20); }

/// Cody and Waite's reduction, with pi/2 in three parts. The second has 33 bits, so its product is exact.
KOKKOS_FORCEINLINE_FUNCTION ReducedAngle reduce_small_angle(double x) {
  const double shifted = fma(x, 1 / half_pi_high, integer_shift);
  const double k = shifted - integer_shift;
  const DoubleDouble rest = two_fma(k, -0x1.1a626331p-54, fma(k, -half_pi_high, x));
  return {to_bits(shifted), {rest.high, fma(k, -0x1.1701b839a252p-88, rest.low)}};
}

/// Payne and Hanek's reduction, for x >= 2^20: x is an integer times a power of two, so only a window of the
/// bits of 2/pi affects the product modulo 4.
KOKKOS_INLINE_FUNCTION ReducedAngle reduce_large_angle(double x) {
  // The first word is the whole part.
  static constexpr std::uint64_t two_over_pi[] = {
      0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
      0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
      0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  if (x == infinity) return {0, {not_a_number, 0}};
  constexpr std::uint64_t leading_bit = std::uint64_t{1} << 52;
  const __uint128_t integer = to_bits(x) % leading_bit + leading_bit;
  const int first_bit = static_cast<int>(to_bits(x) >> 52) - 1075 + 62;  // the one that x scales to 2
  const std::uint64_t* words = two_over_pi + first_bit / 64;
  const int shift = first_bit % 64;
  const auto times_window = [&](int n) {
    return integer * (words[n] << shift | words[n + 1] >> 1 >> (63 - shift));
  };
  // In fixed point, with two bits before the point.
  const __uint128_t quadrants = (times_window(0) << 64) + times_window(1) + (times_window(2) >> 64);
  const auto fraction = static_cast<__int128_t>(quadrants << 2);
  const auto top = static_cast<std::int64_t>(fraction >> 80);
  const auto middle = static_cast<std::uint64_t>(fraction >> 32) % (std::uint64_t{1} << 48);
  DoubleDouble rest = fast_two_sum(top * 0x1p-48, middle * 0x1p-96);
  rest.low += static_cast<std::uint32_t>(fraction) * 0x1p-128;
  return {static_cast<std::uint64_t>(quadrants >> 126) + (top < 0),
          normalised(rest * DoubleDouble{half_pi_high, half_pi_low})};
}

KOKKOS_FORCEINLINE_FUNCTION ReducedAngle reduce_angle(double x) {
  return is_small_angle(x) ? reduce_small_angle(x) : reduce_large_angle(x);
}

/// sin r, not normalised, for |r| up to pi/4.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble sin_near_zero(const DoubleDouble& r) {
  const DoubleDouble square = two_product(r.high, r.high);
  const double z = square.high;
  const DoubleDouble cube = r.high * square;
  // (sin r - r + r^3/6) / r^5, in z = r^2 on [0, 0.617]
  const double p = polynomial(z, 0.008333333333333333, -0.00019841269841268963, 2.755731922232348e-06,
                              -2.50521072355461e-08, 1.6058684226787002e-10, -7.595299302578682e-13);
  constexpr double sixth_low = 9.25185853854297e-18;
  const DoubleDouble head = two_fma(cube.high, -1.0 / 6, r.high);
  const double low = fma(r.low, fma(z, -0.5, 1), fma(cube.low, -1.0 / 6, head.low));
  return {head.high, fma(cube.high, fma(z, p, -sixth_low), low)};
}

/// cos r, not normalised, for |r| up to pi/4.
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble cos_near_zero(const DoubleDouble& r) {
  const double z = rounded_product(r.high, r.high);
  // (cos r - 1 + r^2/2) / r^4, in z = r^2 on [0, 0.617]
  const double p = polynomial(z, 0.041666666666666664, -0.0013888888888887395, 2.480158729876295e-05,
                              -2.755731727031051e-07, 2.087614597263508e-09, -1.1382611119025631e-11);
  const DoubleDouble head = two_fma(-0.5 * r.high, r.high, 1);
  const double rough_sine = fma(rounded_product(r.high, z), -1.0 / 6, r.high);
  return {head.high, fma(z * z, p, fma(-r.low, rough_sine, head.low))};
}

/// The sine of the angle plus `turn` right angles.
KOKKOS_FORCEINLINE_FUNCTION double sin_of_reduced(const ReducedAngle& angle, unsigned turn) {
  const std::uint64_t quadrant = angle.quadrant + turn;
  const double sine = to_double(sin_near_zero(angle.rest));
  const double cosine = to_double(cos_near_zero(angle.rest));
  return times_sign(quadrant % 2 == 0 ? sine : cosine, from_bits(quadrant << 62));
}

KOKKOS_FORCEINLINE_FUNCTION double tan_of_reduced(const ReducedAngle& angle) {
  const DoubleDouble sine = sin_near_zero(angle.rest);
  const DoubleDouble cosine = cos_near_zero(angle.rest);
  const bool even = angle.quadrant % 2 == 0;
  const DoubleDouble above = either(even, sine, cosine);
  const DoubleDouble below = either(even, cosine, sine);
  return times_sign(to_double(above / fast_two_sum(below.high, below.low)), from_bits(angle.quadrant << 63));
}

KOKKOS_FORCEINLINE_FUNCTION double sin(double x) {
  return times_sign(sin_of_reduced(reduce_angle(fabs(x)), 0), x);
}
KOKKOS_FORCEINLINE_FUNCTION double cos(double x) { return sin_of_reduced(reduce_angle(fabs(x)), 1); }
KOKKOS_FORCEINLINE_FUNCTION double tan(double x) {
  return times_sign(tan_of_reduced(reduce_angle(fabs(x))), x);
}

/// These three vectorise, and have the bits of those above where `is_small_angle(x)`. Elsewhere they are
/// harmless but wrong.
KOKKOS_FORCEINLINE_FUNCTION double sin_of_small(double x) {
  return times_sign(sin_of_reduced(reduce_small_angle(fabs(x)), 0), x);
}
KOKKOS_FORCEINLINE_FUNCTION double cos_of_small(double x) {
  return sin_of_reduced(reduce_small_angle(fabs(x)), 1);
}
KOKKOS_FORCEINLINE_FUNCTION double tan_of_small(double x) {
  return times_sign(tan_of_reduced(reduce_small_angle(fabs(x))), x);
}

}  // namespace ashlar::detail::elementary
