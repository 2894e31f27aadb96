// The inverse sine, cosine and tangent, each as the angle of a point.
#pragma once

#include "ashlar/expression/float_tools.hpp"

namespace ashlar::detail::elementary {

/// The angle of the point (x, y) from the positive x axis, or from the negative one if `side` has its sign
/// bit set. Neither coordinate is negative, and the larger is far from overflow and underflow.
KOKKOS_FORCEINLINE_FUNCTION double angle_of(const DoubleDouble& y, const DoubleDouble& x, double side) {
  // Turning the point back by 0, 1 or 2 times pi/4 leaves a tangent t of at most 1/2.
  const double cosine = y.high > 2 * x.high ? 0 : 1;
  const double sine = x.high > 2 * y.high ? 0 : 1;
  const DoubleDouble above = {fma(cosine, y.high, -sine * x.high),
                              fma(cosine, y.low, -sine * x.low)};  // exact
  const DoubleDouble below =
      DoubleDouble{cosine * x.high, cosine * x.low} + DoubleDouble{sine * y.high, sine * y.low};
  const DoubleDouble t = above / below;
  const double z = t.high * t.high;
  // (atan t - t) / t^3, in z = t^2 on [0, 0.25]
  const double p =
      polynomial(z, -0.3333333333333333, 0.19999999999999488, -0.14285714285599188, 0.11111111100917376,
                 -0.09090908620322523, 0.07692294712540285, -0.06666435677235948, 0.05879578429582425,
                 -0.05240099507994713, 0.04628024868570153, -0.03806653672057366, 0.025006503566489507,
                 -0.009215792047089858);
  const DoubleDouble head = two_fma(t.high * z, p, t.high);
  const double tail = fma(t.low, fma(z, z - 1, 1), head.low);
  const double sign = copysign(1.0, side);
  const double right_angles = fma(sign, 0.5 * (sine - cosine - 1), 1);
  const DoubleDouble sum = fast_two_sum(right_angles * half_pi_high, sign * head.high);
  return sum.high + fma(sign, tail, fma(right_angles, half_pi_low, sum.low));
}

KOKKOS_FORCEINLINE_FUNCTION double atan2(double y, double x) {
  const double larger = fabs(x) > fabs(y) ? fabs(x) : fabs(y);
  // An infinity becomes 1, beside which what is finite is 0. The origin counts as on the x axis.
  const double finite_scale = larger > 0x1p200 ? 0x1p-100 : 0x1p200;
  const double scale = larger == infinity ? 0 : finite_scale;
  const double up = fabs(y) == infinity ? 1 : fabs(y) * scale;
  const double along = fabs(x) == infinity ? 1 : fabs(x) * scale;
  return copysign(angle_of({up, 0}, {up + along == 0 ? 1 : along, 0}, x), y);
}

KOKKOS_FORCEINLINE_FUNCTION double atan(double x) {
  const double size = fabs(x) > 0x1p100 ? 0x1p100 : fabs(x);
  return copysign(angle_of({size, 0}, {1, 0}, 1), x);
}

/// sqrt(1 - x^2)
KOKKOS_FORCEINLINE_FUNCTION DoubleDouble other_leg(double x) {
  return square_root(fast_two_sum(1, -x) * fast_two_sum(1, x));
}

KOKKOS_FORCEINLINE_FUNCTION double asin(double x) {
  return copysign(angle_of({fabs(x), 0}, other_leg(fabs(x)), 1), x);
}
KOKKOS_FORCEINLINE_FUNCTION double acos(double x) { return angle_of(other_leg(fabs(x)), {fabs(x), 0}, x); }

}  // namespace ashlar::detail::elementary
