#include "ashlar/runtime/gpu.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/backend.hpp"
#include "ashlar/runtime/gpu_aware_mpi.hpp"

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
  return mpi_is_gpu_aware();
}

}  // namespace ashlar::detail
