#include "ashlar/runtime/buffer.hpp"

#include <sys/mman.h>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/backend.hpp"
#include "ashlar/runtime/state.hpp"

namespace ashlar {
namespace detail {
namespace {

using DeviceSpace = Device::memory_space;
using PinnedSpace = Kokkos::SharedHostPinnedSpace;

template <class Space, class Byte>
auto bytes_at(Byte* data, std::size_t count) {
  return Kokkos::View<Byte*, Space, Kokkos::MemoryUnmanaged>(data, count);
}

// A stencil touches several planes and a ghost exchange a line in every row, which small pages make slow.
void ask_for_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (std::align(huge_page, huge_page, data, bytes) != nullptr) {
    madvise(data, bytes - bytes % huge_page, MADV_HUGEPAGE);
  }
#endif
}

// The smallest idle block that has room and is not twice too large. A new block takes the place of those a
// little smaller, so that sizes that creep upwards do not fill the pool.
std::unique_ptr<void, Release> take_scratch(std::size_t bytes, const char* label) {
  auto& idle = state().idle_scratch;
  const auto size = [](const auto& block) { return block.get_deleter().bytes; };
  auto best = idle.end();
  for (auto block = idle.begin(); block != idle.end(); ++block) {
    const bool fits = size(*block) >= bytes && size(*block) <= 2 * bytes;
    if (fits && (best == idle.end() || size(*block) < size(*best))) best = block;
  }
  std::unique_ptr<void, Release> taken;
  if (best == idle.end()) {
    std::erase_if(idle, [&](const auto& block) { return size(block) < bytes && 2 * size(block) >= bytes; });
    taken = allocate(bytes, Memory::device, label);
  } else {
    taken = std::move(*best);
    idle.erase(best);
  }
  taken.get_deleter().memory = Memory::scratch;
  return taken;
}

}  // namespace

std::unique_ptr<void, Release> allocate(std::size_t bytes, Memory memory, const char* label) {
  state();
  if (bytes == 0) return {};
  if (memory == Memory::scratch) return take_scratch(bytes, label);
  std::size_t room = bytes + alignment;
  void* block = nullptr;
  try {
    block = memory == Memory::device ? Kokkos::kokkos_malloc<DeviceSpace>(label, room)
                                     : Kokkos::kokkos_malloc<PinnedSpace>(label, room);
  } catch (const std::exception&) {
    throw Error(cat("out of ", on_gpu && memory == Memory::device ? "GPU " : "", "memory: no room for ",
                    bytes >> 20U, " MiB of ", label));
  }
  if (!on_gpu) ask_for_huge_pages(block, room);
  void* aligned = block;
  return {std::align(alignment, bytes, aligned, room), Release{block, memory, bytes}};
}

void Release::operator()(void* aligned) const noexcept {
  if (State* running = state_if_running(); running != nullptr && memory == Memory::scratch) {
    running->idle_scratch.emplace_back(aligned, Release{block, Memory::device, bytes});
    return;
  }
  // Kokkos aborts if asked to free after it has ended. The memory then goes with the process.
  if (!Kokkos::is_initialized()) return;
  Device().fence();
  if (memory != Memory::pinned) {
    Kokkos::kokkos_free<DeviceSpace>(block);
  } else {
    Kokkos::kokkos_free<PinnedSpace>(block);
  }
}

void copy_to_device(void* device, const void* host, std::size_t bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(Device(), bytes_at<DeviceSpace>(static_cast<char*>(device), bytes),
                    bytes_at<Kokkos::HostSpace>(static_cast<const char*>(host), bytes));
  synchronize();
}

void copy_to_host(void* host, const void* device, std::size_t bytes) {
  if (bytes == 0) return;
  Kokkos::deep_copy(Device(), bytes_at<Kokkos::HostSpace>(static_cast<char*>(host), bytes),
                    bytes_at<DeviceSpace>(static_cast<const char*>(device), bytes));
  synchronize();
}

}  // namespace detail

void synchronize() {
  detail::state();
  static const std::string label = "ashlar::synchronize";
  if (detail::on_gpu) detail::Device().fence(label);
}

}  // namespace ashlar
