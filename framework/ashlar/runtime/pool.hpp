// The one source of the memory that kernels reach: fields, scratch, tables and messages.
#pragma once

#include <cstdint>
#include <vector>

#include "ashlar/runtime/arena.hpp"

namespace ashlar::detail {

/// A block may be dropped while kernels that use it are queued, since whatever uses it next is launched after
/// them. MPI must be done with a block that is dropped, and may have a new one only after `synchronize`.
enum class Memory : std::uint8_t {
  device,   ///< where kernels run
  scratch,  ///< the same, for a temporary's values
  level,    ///< as `scratch`, for a field that regrids keep remaking a little larger or smaller
  field,    ///< the same, for long. On the host a large one has new pages, which their first touch places
  user,     ///< as `field`, and safe outside the stream: taking and dropping it wait for the kernels
  pinned,   ///< on the host, within kernels' reach, and free for the host to write at once
};

/// Whether a field in it starts with undefined values, and with no page touched.
inline bool is_temporary(Memory memory) { return memory == Memory::scratch || memory == Memory::level; }

inline constexpr std::size_t alignment = 128;

/// Once it is warm it asks the system for nothing. It waits for the GPU only to free memory, or when queued
/// kernels may be using all of its pinned memory.
class Pool {
 public:
  explicit Pool(bool for_gpu);
  ~Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  /// An Error that names `label` if there is no room, even with the idle memory freed.
  Block take(std::size_t bytes, Memory memory, const char* label);
  void give_back(const Block& block, Memory memory);

  /// A multiple of `alignment`.
  static void* address(const Block& block);

  /// Waits for the GPU, after which dropped pinned blocks can serve again.
  void synchronize();

  /// Gives idle memory back to the system.
  void free_unused();

  /// In the blocks that have not been dropped.
  std::size_t used_bytes() const;

  /// Of the memory where kernels run, idle or not.
  std::size_t held_bytes() const { return device_.used_bytes() + device_.idle_bytes(); }

 private:
  bool is_pinned(Memory memory) const { return for_gpu_ && memory == Memory::pinned; }
  bool gets_new_pages(std::size_t size, Memory memory) const;
  std::optional<Block> try_to_take(std::size_t size, Memory memory, const char* label);
  void* new_slab(std::size_t size, Memory memory, const char* label) const;

  bool for_gpu_;
  Arena device_;
  Arena pinned_;               // only for a GPU
  std::vector<Block> queued_;  // dropped pinned blocks that kernels may still use
};

}  // namespace ashlar::detail
