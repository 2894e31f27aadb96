// Cuts blocks of any size from slabs of one kind of memory, and decides when to get or give up a slab.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace ashlar::detail {

/// A run of a slab's bytes.
struct Block {
  void* slab = nullptr;
  std::size_t slab_size = 0;
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// It takes the best fit, and joins idle neighbours. It only keeps the books, and touches no memory.
///
/// A slab can be given up only when all of it is idle. So at first it is thrifty: a lasting block gets a slab
/// of its own size, in place of the idle ones, and a program that makes its fields once holds what they need.
/// When returned memory has failed three times to fit, the sizes evidently vary. New slabs then get room for
/// several such blocks, and serve any size, so that the pool soon stops growing.
class Arena {
 public:
  /// Returns null if there is no room.
  using GetSlab = std::function<void*(std::size_t size)>;
  using FreeSlab = std::function<void(void* slab)>;

  /// Blocks smaller than `least_slab` share slabs of that size.
  Arena(std::size_t least_slab, FreeSlab free_slab);
  ~Arena() { free_unused(); }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// From the slabs that it has, if one suits.
  std::optional<Block> reuse(std::size_t size, bool lasting);

  /// From a new slab, if there is room for one.
  std::optional<Block> grow(std::size_t size, bool lasting, const GetSlab& get_slab);

  /// The same for a block that is the successor of a slightly smaller one, and may take most of the memory.
  /// Its slab replaces the idle ones that are too small, and has a fifth to spare.
  std::optional<Block> outgrow(std::size_t size, const GetSlab& get_slab);

  void give_back(Block block);

  /// Frees every slab that is wholly idle, and is thrifty again.
  void free_unused();

  const std::vector<Block>& idle() const { return idle_; }
  std::size_t used_bytes() const { return used_; }
  std::size_t idle_bytes() const { return held_ - used_; }

 private:
  std::size_t spare_room() const;
  std::optional<Block> from_new_slab(std::size_t size, std::size_t spare, const GetSlab& get_slab);
  std::size_t free_slabs_if(const std::function<bool(std::size_t size)>& unwanted);

  std::size_t least_slab_;
  FreeSlab free_slab_;
  std::vector<Block> idle_;  // by slab, then offset
  std::size_t held_ = 0;
  std::size_t used_ = 0;
  std::size_t returned_ = 0;  // since the last new slab
  // The three largest amounts of returned memory that were of no use when a slab was needed, smallest first.
  std::array<std::size_t, 3> misfits_{};
};

}  // namespace ashlar::detail
