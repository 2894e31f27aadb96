// What only a GPU's own library, or its MPI, can tell.
#pragma once

#include <string>

#include "ashlar/runtime/place.hpp"

namespace ashlar::detail {

/// The model of the GPU that Kokkos is using. Empty in a CPU build.
std::string gpu_name();

GpuId gpu_id();

/// ASHLAR_GPU_AWARE_MPI if it is set, and otherwise what the MPI library says of itself.
bool mpi_takes_device_pointers();

}  // namespace ashlar::detail
