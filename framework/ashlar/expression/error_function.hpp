// The error function and its complement.
#pragma once

#include "ashlar/expression/exp_log.hpp"

namespace ashlar::detail::elementary {

/// erf(x) / x - 1, for |x| <= 1/2.
KOKKOS_FORCEINLINE_FUNCTION double erf_excess(double x) {
  // In x^2 on [0, 0.25]
  return polynomial(x * x, 0.12837916709551256, -0.37612638903183476, 0.11283791670925353,
                    -0.026866170632887928, 0.00522397737302147, -0.0008548297753674966,
                    0.00012053335124353741, -1.4845849259707869e-05, 1.4725865480556744e-06);
}

/// erfc x, for x >= 1/2. The form of the approximation is Shepherd and Laframboise's.
KOKKOS_FORCEINLINE_FUNCTION double erfc_tail(double x) {
  const double t = to_double(two_sum(x, -4) / two_sum(x, 4));
  // (1 + 2 x) exp(x^2) erfc(x) - 5/4, in t = (x - 4) / (x + 4) for x in [0.5, 28]
  const double p =
      polynomial(t, -0.01700488137444749, -0.13962111684056253, 0.015379652102619027, 0.0680970542546948,
                 -0.10103906603625375, 0.09373283499828751, -0.06633036581360713, 0.03716751553818893,
                 -0.01619773403826592, 0.0050319699756138135, -0.0007577734486762808, -0.00019925671345040716,
                 0.00015062249512264785, -2.4398983809134553e-05, -1.12247322473501e-05,
                 5.7086428044048145e-06, 2.9955790685567077e-07, -8.22559563206072e-07, 6.702452833728971e-08,
                 1.0568025135820959e-07, -1.2224048303152388e-08, -1.0476718674668371e-08);
  const Exponential e = exp_parts(two_product(-x, x));
  const DoubleDouble scaled = e.significand() * fast_two_sum(1.25, p) / fast_two_sum(2 * x, 1);
  return x > 28 ? 0 : times_power_of_two(to_double(scaled), e.exponent);
}

KOKKOS_FORCEINLINE_FUNCTION double erf(double x) {
  return fabs(x) < 0.5 ? fma(x, erf_excess(x), x) : copysign(1 - erfc_tail(fabs(x)), x);
}

KOKKOS_FORCEINLINE_FUNCTION double erfc(double x) {
  const DoubleDouble head = fast_two_sum(1, -x);
  const double tail = erfc_tail(fabs(x));
  return fabs(x) < 0.5 ? head.high + fma(-x, erf_excess(x), head.low) : x < 0 ? 2 - tail : tail;
}

}  // namespace ashlar::detail::elementary
