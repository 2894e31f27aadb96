#include "ashlar/runtime/buffer.hpp"

#include <sys/mman.h>

#include <cstring>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/backend.hpp"
#include "ashlar/runtime/state.hpp"

namespace ashlar::detail {
namespace {

using PinnedSpace = Kokkos::SharedHostPinnedSpace;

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

// Null if there is no room.
void* new_block(std::size_t bytes, Memory memory, const char* label) {
  double idle = 0;
  for (const auto& block : state().idle_scratch) idle += static_cast<double>(block.get_deleter().bytes);
  if (!on_gpu() && !state().host_memory->can_touch(static_cast<double>(bytes), idle)) return nullptr;
  try {
    return !on_gpu()                  ? Kokkos::kokkos_malloc<Kokkos::HostSpace>(label, bytes)
           : memory == Memory::device ? Kokkos::kokkos_malloc<GpuSpace>(label, bytes)
                                      : Kokkos::kokkos_malloc<PinnedSpace>(label, bytes);
  } catch (const std::exception&) {
    return nullptr;
  }
}

}  // namespace

std::unique_ptr<void, Release> allocate(std::size_t bytes, Memory memory, const char* label) {
  const bool for_gpu = on_gpu();
  if (bytes == 0) return {};
  if (memory == Memory::scratch) return take_scratch(bytes, label);
  std::size_t room = std::min(bytes, std::size_t{1} << 62U) + alignment;
  void* block = new_block(room, memory, label);
  if (block == nullptr && !state().idle_scratch.empty()) {
    state().idle_scratch.clear();
    block = new_block(room, memory, label);
  }
  if (block == nullptr) {
    throw Error(cat("out of ", for_gpu && memory == Memory::device ? "GPU " : "", "memory: no room for ",
                    bytes >> 20U, " MiB of ", label));
  }
  if (!for_gpu) ask_for_huge_pages(block, room);
  ++state().live_blocks;
  void* aligned = block;
  return {std::align(alignment, bytes, aligned, room), Release{block, memory, bytes, for_gpu}};
}

void Release::operator()(void* aligned) const noexcept {
  State* const running = state_if_running();
  if (running != nullptr && memory == Memory::scratch) {
    running->idle_scratch.emplace_back(aligned, Release{block, Memory::device, bytes, for_gpu});
    return;
  }
  if (running != nullptr) --running->live_blocks;
  // Kokkos aborts if asked to free after it has ended. The memory then goes with the process.
  if (!Kokkos::is_initialized()) return;
  if (!for_gpu) return Kokkos::kokkos_free<Kokkos::HostSpace>(block);
  Gpu().fence();
  if (memory == Memory::pinned) return Kokkos::kokkos_free<PinnedSpace>(block);
  Kokkos::kokkos_free<GpuSpace>(block);
}

}  // namespace ashlar::detail
