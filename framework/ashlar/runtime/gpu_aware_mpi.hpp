// How each MPI library says that it takes pointers to a GPU's memory.
#pragma once

#include <mpi.h>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <Kokkos_Macros.hpp>
#include <cstdlib>
#include <cstring>

namespace ashlar::detail {

/// Whether the running MPI is known to take pointers to this build's GPU. False is always safe.
inline bool mpi_is_gpu_aware() {
  [[maybe_unused]] int supported = 0;
#if defined(CRAY_MPICH_VERSION)
  const char* setting = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return setting != nullptr && std::strcmp(setting, "1") == 0;
#elif defined(OPEN_MPI) && OMPI_MAJOR_VERSION < 5
  return false;  // Its query tells how it was built, and not whether this run's transports can do it.
#elif defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
  return MPIX_Query_rocm_support() == 1;
#elif defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) == MPI_SUCCESS && supported != 0;
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_GPU_SUPPORT_HIP)
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &supported) == MPI_SUCCESS && supported != 0;
#else
  return false;
#endif
}

}  // namespace ashlar::detail
