// A hint that a GPU thread will soon load a value.
#pragma once

#include "ashlar/runtime/backend.hpp"

namespace ashlar::detail {

/// Starts it on its way to the L2 cache, and takes no register. It does nothing but on CUDA.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_on_gpu([[maybe_unused]] const double* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

}  // namespace ashlar::detail
