// Stores that bypass a CPU's caches.
#pragma once

#include <cstdint>

#if defined(__SSE2__) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#include <emmintrin.h>
#define ASHLAR_DETAIL_STREAMS
#endif

namespace ashlar::detail {

/// Whether `stream_copy` beats ordinary stores to memory that is far larger than the caches. It has on
/// Intel's server cores, and not on AMD's.
inline bool streaming_pays() {
#ifdef ASHLAR_DETAIL_STREAMS
  return __builtin_cpu_is("intel");
#else
  return false;
#endif
}

/// An ordinary store first reads the line that it is about to overwrite, which is
/// a third of a stencil's traffic. Other threads see the values after `end_streaming`.
inline void stream_copy(double* to, const double* from, int count) {
  int n = 0;
#ifdef ASHLAR_DETAIL_STREAMS
  for (; n < count && reinterpret_cast<std::uintptr_t>(to + n) % 64 != 0; ++n) to[n] = from[n];
  for (; n + 8 <= count; n += 8) {
    for (int m = n; m < n + 8; m += 2) _mm_stream_pd(to + m, _mm_loadu_pd(from + m));
  }
#endif
  for (; n < count; ++n) to[n] = from[n];
}

inline void end_streaming() {
#ifdef ASHLAR_DETAIL_STREAMS
  _mm_sfence();
#endif
}

}  // namespace ashlar::detail
