// What this build can run on.
#pragma once

#include <Kokkos_Core.hpp>

namespace ashlar::detail {

/// Without a GPU these are the host's.
using Gpu = Kokkos::DefaultExecutionSpace;
using GpuSpace = Gpu::memory_space;

using Host = Kokkos::DefaultHostExecutionSpace;

/// If so, every kernel is compiled for both the GPU and the CPU.
inline constexpr bool has_gpu = !std::is_same_v<Gpu, Host>;

}  // namespace ashlar::detail
