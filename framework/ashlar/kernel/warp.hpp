// Passing values between the neighbouring threads of a GPU.
#pragma once

#include "ashlar/runtime/backend.hpp"

// On any other device the calls below would return the caller's own value, and stencils and sums be wrong.
#if defined(KOKKOS_ENABLE_SYCL) || defined(KOKKOS_ENABLE_OPENACC) || defined(KOKKOS_ENABLE_OPENMPTARGET) || \
    defined(KOKKOS_ENABLE_NEXTSILICON)
#error "Ashlar's only GPU back ends are CUDA and HIP: use a Kokkos built for one of them, or for the CPU"
#endif

// Unrolls the next GPU loop `count` times.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define ASHLAR_DETAIL_PRAGMA(text) _Pragma(#text)
#define ASHLAR_DETAIL_UNROLL_BY(count) ASHLAR_DETAIL_PRAGMA(unroll count)
#else
#define ASHLAR_DETAIL_UNROLL_BY(count)
#endif

namespace ashlar::detail {

/// Threads that can pass values without memory or a barrier. All of them must make each call below together.
inline constexpr int warp_lanes = 32;

/// The `value` of lane `lane`, modulo the number of lanes.
KOKKOS_FORCEINLINE_FUNCTION double from_lane(double value, [[maybe_unused]] int lane) {
#if defined(__CUDA_ARCH__)
  return __shfl_sync(0xffffffffU, value, lane);
#elif defined(__HIP_DEVICE_COMPILE__)
  return __shfl(value, lane, warp_lanes);
#else
  return value;
#endif
}

/// The `value` of the thread `offset` lanes on, or the caller's own if there is none.
KOKKOS_FORCEINLINE_FUNCTION double from_neighbour(double value, int offset) {
  if (offset == 0) return value;
#if defined(__CUDA_ARCH__)
  return offset > 0 ? __shfl_down_sync(0xffffffffU, value, offset)
                    : __shfl_up_sync(0xffffffffU, value, -offset);
#elif defined(__HIP_DEVICE_COMPILE__)
  return offset > 0 ? __shfl_down(value, offset, warp_lanes) : __shfl_up(value, -offset, warp_lanes);
#else
  return value;
#endif
}

}  // namespace ashlar::detail
