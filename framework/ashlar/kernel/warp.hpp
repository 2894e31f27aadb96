// Passing values between the neighbouring threads of a GPU.
#pragma once

#include <Kokkos_Macros.hpp>

#include "ashlar/runtime/backend.hpp"

namespace ashlar::detail {

/// Threads that can pass values without memory or a barrier.
inline constexpr int warp_lanes = 32;

/// The `value` of the thread `Offset` lanes on, or the caller's own if there is none. All lanes must call it.
template <int Offset>
KOKKOS_FORCEINLINE_FUNCTION double from_lane(double value) {
#if defined(__CUDA_ARCH__)
  // Unlike __shfl_sync, this is not volatile: the compiler drops it if the result is never used.
  const auto pass = [](int word) {
    if constexpr (Offset > 0) {
      asm("shfl.sync.down.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "n"(Offset));
    } else if constexpr (Offset < 0) {
      asm("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(word) : "n"(-Offset));
    }
    return word;
  };
  return Offset == 0 ? value : __hiloint2double(pass(__double2hiint(value)), pass(__double2loint(value)));
#elif defined(__HIP_DEVICE_COMPILE__)
  return Offset == 0  ? value
         : Offset > 0 ? __shfl_down(value, Offset, warp_lanes)
                      : __shfl_up(value, -Offset, warp_lanes);
#else
  return value;
#endif
}

}  // namespace ashlar::detail
