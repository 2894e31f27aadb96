// The device's memory and stream, with nothing in between.
#pragma once

#include <cstddef>

#include "ashlar/runtime/backend.hpp"

namespace ashlar {

/// Waits until every kernel launched so far has finished. Call it before reading a clock.
void synchronize();

/// Uninitialised memory where kernels run, on a 128-byte boundary. Null for no bytes, and an Error if there
/// is no room. It lasts until `device_free`, or the Runtime's end.
void* device_allocate(std::size_t bytes);

/// Waits for the kernels launched so far, then frees. An Error for any pointer but null or
/// `device_allocate`'s.
void device_free(void* device);

/// What Ashlar frees stays in a pool, which it empties before it runs out itself. This empties it for another
/// library's sake.
void free_unused_memory();

/// Both come after the kernels launched so far, and are complete on return.
void copy_to_device(void* device, const void* host, std::size_t bytes);
void copy_to_host(void* host, const void* device, std::size_t bytes);

/// It is ordered with the kernels, as they are with each other. The two must not overlap.
void copy_on_device(void* to, const void* from, std::size_t bytes);

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#ifdef KOKKOS_ENABLE_CUDA
using NativeStream = cudaStream_t;
#else
using NativeStream = hipStream_t;
#endif

/// The stream of all of Ashlar's kernels, which is that of Kokkos's default instance. Work put on it is
/// ordered with them. Its GPU is already the current one. An Error on a rank whose place is the CPU.
NativeStream native_stream();
#endif

}  // namespace ashlar
