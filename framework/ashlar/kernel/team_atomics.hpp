// Atomic operations on a GPU team's scratch memory, in that memory's own instructions.
#pragma once

#include "ashlar/runtime/backend.hpp"

namespace ashlar::detail {

/// Returns the old value.
KOKKOS_FORCEINLINE_FUNCTION unsigned add_in_scratch(unsigned* word, unsigned term) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return atomicAdd(word, term);
#else
  return Kokkos::atomic_fetch_add(word, term);
#endif
}

/// Sets the word if it holds `expected`. Returns the old value.
KOKKOS_FORCEINLINE_FUNCTION unsigned exchange_in_scratch(unsigned* word, unsigned expected, unsigned value) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return atomicCAS(word, expected, value);
#else
  return Kokkos::atomic_compare_exchange(word, expected, value);
#endif
}

}  // namespace ashlar::detail
