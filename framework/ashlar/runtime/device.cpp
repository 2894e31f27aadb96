#include "ashlar/runtime/device.hpp"

#include <algorithm>
#include <cstring>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/state.hpp"

namespace ashlar {
namespace {

template <class To, class From>
void copy_bytes(void* to, const void* from, std::size_t bytes) {
  const bool on_gpu = detail::on_gpu();
  if (bytes == 0) return;
  if (on_gpu) {
    Kokkos::deep_copy(
        detail::Gpu(), Kokkos::View<char*, To, Kokkos::MemoryUnmanaged>(static_cast<char*>(to), bytes),
        Kokkos::View<const char*, From, Kokkos::MemoryUnmanaged>(static_cast<const char*>(from), bytes));
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace

void synchronize() { detail::state().pool->synchronize(); }

void free_unused_memory() { detail::state().pool->free_unused(); }

void* device_allocate(std::size_t bytes) {
  auto block = detail::allocate(bytes, detail::Memory::user, "ashlar::device_allocate");
  void* const address = block.get();
  if (block) detail::state().users_blocks.emplace(address, std::move(block));
  return address;
}

void device_free(void* device) {
  if (device == nullptr) return;
  detail::require(detail::state().users_blocks.erase(device) == 1, "device_free: ", device,
                  " did not come from device_allocate, or is already free");
}

void copy_to_device(void* device, const void* host, std::size_t bytes) {
  copy_bytes<detail::GpuSpace, Kokkos::HostSpace>(device, host, bytes);
  if (bytes > 0) synchronize();
}

void copy_to_host(void* host, const void* device, std::size_t bytes) {
  copy_bytes<Kokkos::HostSpace, detail::GpuSpace>(host, device, bytes);
  if (bytes > 0) synchronize();
}

void copy_on_device(void* to, const void* from, std::size_t bytes) {
  copy_bytes<detail::GpuSpace, detail::GpuSpace>(to, from, bytes);
}

// A GPU copies from pinned memory in its own time. Large tables go in pieces, so that little is pinned.
void detail::upload(void* device, const void* host, std::size_t bytes) {
  if (!on_gpu()) return copy_to_device(device, host, bytes);
  constexpr std::size_t most = std::size_t{8} << 20U;
  for (std::size_t at = 0; at < bytes; at += most) {
    const Buffer<char> piece(std::min(most, bytes - at), "ashlar::upload", Memory::pinned);
    std::memcpy(piece.data(), static_cast<const char*>(host) + at, piece.size());
    copy_bytes<GpuSpace, Kokkos::HostSpace>(static_cast<char*>(device) + at, piece.data(), piece.size());
  }
}

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
NativeStream native_stream() {
  detail::require(detail::on_gpu(), "native_stream: this rank's kernels run on the CPU; see Runtime::place");
#ifdef KOKKOS_ENABLE_CUDA
  return detail::Gpu().cuda_stream();
#else
  return detail::Gpu().hip_stream();
#endif
}
#endif

}  // namespace ashlar
