// The Kokkos spaces that this build runs in.
#pragma once

#include <Kokkos_Core.hpp>

namespace ashlar::detail {

using Device = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;

/// Whether kernels run on a GPU, whose memory the host cannot read.
inline constexpr bool on_gpu = !std::is_same_v<Device, Host>;

}  // namespace ashlar::detail
