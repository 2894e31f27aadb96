#include "ashlar/runtime/gpu.hpp"

#include <mpi.h>
#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/backend.hpp"

namespace ashlar::detail {

std::string gpu_name() {
#if defined(KOKKOS_ENABLE_CUDA)
  return Kokkos::Cuda().cuda_device_prop().name;
#elif defined(KOKKOS_ENABLE_HIP)
  return Kokkos::HIP().hip_device_prop().name;
#else
  return {};
#endif
}

GpuId gpu_id() {
  GpuId id{};
#if defined(KOKKOS_ENABLE_CUDA)
  std::copy_n(Kokkos::Cuda().cuda_device_prop().uuid.bytes, id.size(), id.begin());
#elif defined(KOKKOS_ENABLE_HIP)
  require(
      hipDeviceGetPCIBusId(id.data(), static_cast<int>(id.size()), Kokkos::HIP().hip_device()) == hipSuccess,
      "hipDeviceGetPCIBusId failed");
#endif
  return id;
}

bool mpi_takes_device_pointers() {
  if (const char* setting = std::getenv("ASHLAR_GPU_AWARE_MPI")) {
    const std::string_view value = setting;
    if (value != "0" && value != "1") {
      throw InputError(cat("ASHLAR_GPU_AWARE_MPI must be 0 or 1, and is '", value, "'"));
    }
    return value == "1";
  }
#if defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
  return MPIX_Query_rocm_support() == 1;
#elif defined(CRAY_MPICH_VERSION)
  const char* cray = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return cray != nullptr && std::string_view(cray) == "1";
#else
  return false;
#endif
}

}  // namespace ashlar::detail
