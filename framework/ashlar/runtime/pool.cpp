#include "ashlar/runtime/pool.hpp"

#include <sys/mman.h>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

#include <algorithm>
#include <memory>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/backend.hpp"
#include "ashlar/runtime/state.hpp"

namespace ashlar::detail {
namespace {

using PinnedSpace = Kokkos::SharedHostPinnedSpace;

constexpr std::size_t huge_page = std::size_t{2} << 20U;

// Room for many uploads between two waits for the GPU.
constexpr std::size_t least_pinned_slab = std::size_t{32} << 20U;

// A smaller block costs less to touch than the node's room does to measure.
constexpr std::size_t large_block = std::size_t{32} << 20U;

// ASan finds a block's overrun only if poisoned bytes follow it.
#ifdef __SANITIZE_ADDRESS__
constexpr std::size_t red_zone = alignment;
#else
constexpr std::size_t red_zone = 0;
#endif

std::size_t rounded_up(std::size_t bytes) { return (bytes + alignment - 1) / alignment * alignment; }

bool is_lasting(Memory memory) { return memory == Memory::field || memory == Memory::user; }

void advise_on_huge_pages_within(void* data, std::size_t bytes, int advice) {
  if (std::align(huge_page, huge_page, data, bytes) != nullptr)
    madvise(data, bytes - bytes % huge_page, advice);
}

// The node has the pages back, and the addresses stay.
void discard_pages(const Block& block) {
  advise_on_huge_pages_within(Pool::address(block), block.size, MADV_DONTNEED);
}

template <class Space>
void free_slab(void* slab) {
  // Kokkos aborts if asked to free after it has ended. The memory then goes with the process.
  if (!Kokkos::is_initialized()) return;
  if (!std::is_same_v<Space, Kokkos::HostSpace>) Gpu().fence();
  Kokkos::kokkos_free<Space>(slab);
}

}  // namespace

Pool::Pool(bool for_gpu)
    : for_gpu_(for_gpu),
      // NOLINTNEXTLINE(misc-redundant-expression): the two spaces differ in a GPU build
      device_(huge_page, for_gpu ? free_slab<GpuSpace> : free_slab<Kokkos::HostSpace>),
      pinned_(least_pinned_slab, free_slab<PinnedSpace>) {}

Pool::~Pool() { synchronize(); }

void* Pool::address(const Block& block) {
  const auto slab = reinterpret_cast<std::uintptr_t>(block.slab);
  return static_cast<char*>(block.slab) + (rounded_up(slab) - slab) + block.offset;
}

Block Pool::take(std::size_t bytes, Memory memory, const char* label) {
  constexpr std::size_t most = std::size_t{1} << 60U;  // beyond any machine, and safe from overflow
  const std::size_t size = rounded_up(std::min(bytes, most)) + red_zone;
  if (memory == Memory::user) synchronize();
  std::optional<Block> block = try_to_take(size, memory, label);
  if (!block) {
    free_unused();
    block = try_to_take(size, memory, label);
  }
  require(block.has_value(), "out of ", for_gpu_ && !is_pinned(memory) ? "GPU " : "", "memory: no room for ",
          bytes >> 20U, " MiB of ", label);
  if (!for_gpu_) {
    ASAN_UNPOISON_MEMORY_REGION(address(*block), bytes);
  }
  return *block;
}

bool Pool::gets_new_pages(std::size_t size, Memory memory) const {
  return !for_gpu_ && is_lasting(memory) && size >= large_block;
}

std::optional<Block> Pool::try_to_take(std::size_t size, Memory memory, const char* label) {
  Arena& arena = is_pinned(memory) ? pinned_ : device_;
  const bool lasting = is_lasting(memory);
  std::optional<Block> block = arena.reuse(size, lasting);
  if (!block && is_pinned(memory) && !queued_.empty()) {
    synchronize();
    block = arena.reuse(size, lasting);
  }
  if (block && !gets_new_pages(size, memory)) return block;

  // Linux grants more than it has, so a host's pages are counted before they are touched.
  const HostMemory& node = *state().host_memory;
  if (!for_gpu_ && size >= large_block && !node.can_touch(static_cast<double>(size))) {
    if (block) arena.give_back(*block);
    return std::nullopt;
  }
  if (block) {
    discard_pages(*block);
  } else {
    const auto get_slab = [&](std::size_t bytes) { return new_slab(bytes, memory, label); };
    block = memory == Memory::level ? arena.outgrow(size, get_slab) : arena.grow(size, lasting, get_slab);
  }
  if (!for_gpu_ && !node.can_keep(static_cast<double>(arena.idle_bytes()))) free_unused();
  return block;
}

// Null if there is no room.
void* Pool::new_slab(std::size_t size, Memory memory, const char* label) const {
  const std::size_t room = size + alignment;
  try {
    if (is_pinned(memory)) return Kokkos::kokkos_malloc<PinnedSpace>(label, room);
    if (for_gpu_) return Kokkos::kokkos_malloc<GpuSpace>(label, room);
    void* const slab = Kokkos::kokkos_malloc<Kokkos::HostSpace>(label, room);
#ifdef MADV_HUGEPAGE
    // A stencil touches several planes and a ghost exchange a line in every row, which small pages make slow.
    advise_on_huge_pages_within(slab, room, MADV_HUGEPAGE);
#endif
    ASAN_POISON_MEMORY_REGION(slab, room);
    return slab;
  } catch (const std::exception&) {
    return nullptr;
  }
}

void Pool::give_back(const Block& block, Memory memory) {
  if (is_pinned(memory)) return queued_.push_back(block);
  if (memory == Memory::user) synchronize();
  if (gets_new_pages(block.size, memory)) discard_pages(block);
  if (!for_gpu_) {
    ASAN_POISON_MEMORY_REGION(address(block), block.size);
  }
  device_.give_back(block);
}

void Pool::synchronize() {
  if (for_gpu_ && Kokkos::is_initialized()) Gpu().fence("ashlar::synchronize");
  for (const Block& block : queued_) pinned_.give_back(block);
  queued_.clear();
}

void Pool::free_unused() {
  synchronize();
  pinned_.free_unused();
  device_.free_unused();
  if (!for_gpu_) std::for_each(device_.idle().begin(), device_.idle().end(), discard_pages);
}

std::size_t Pool::used_bytes() const {
  std::size_t bytes = device_.used_bytes() + pinned_.used_bytes();
  for (const Block& block : queued_) bytes -= block.size;
  return bytes;
}

}  // namespace ashlar::detail
