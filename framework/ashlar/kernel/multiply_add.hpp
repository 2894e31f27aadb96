// The fused multiply-add, for kernels that are short of arithmetic.
#pragma once

#include "ashlar/runtime/backend.hpp"

namespace ashlar {

/// a * b + c: one instruction and one rounding where the target has that, and two of each where it has not.
/// Ashlar keeps compilers from fusing by themselves, since they choose differently in each form of a loop.
KOKKOS_FORCEINLINE_FUNCTION double multiply_add(double a, double b, double c) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__FP_FAST_FMA) || \
    defined(__FMA__) || defined(__aarch64__)
  return Kokkos::fma(a, b, c);
#else
  return a * b + c;
#endif
}

}  // namespace ashlar
