// What this build can run on, and whether it is a checked one.
#pragma once

#include <Kokkos_Core.hpp>

// The run-time checks are made wherever a checked build's code runs on the CPU.
#if defined(ASHLAR_CHECKED) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
#define ASHLAR_DETAIL_CHECKS
#endif

namespace ashlar::detail {

/// Without a GPU these are the host's.
using Gpu = Kokkos::DefaultExecutionSpace;
using GpuSpace = Gpu::memory_space;

using Host = Kokkos::DefaultHostExecutionSpace;

/// If so, every kernel is compiled for both the GPU and the CPU.
inline constexpr bool has_gpu = !std::is_same_v<Gpu, Host>;

#ifdef ASHLAR_CHECKED
inline constexpr bool checked_build = true;
#else
inline constexpr bool checked_build = false;
#endif

}  // namespace ashlar::detail
