// The memory of a rank's particles.
#pragma once

#include <limits>
#include <vector>

#include "ashlar/runtime/buffer.hpp"

namespace ashlar::detail {

/// Each column is a block of its own, so growing or reordering them takes room for just one more.
class ParticleColumns {
 public:
  static constexpr std::int64_t most_particles = std::numeric_limits<int>::max();

  explicit ParticleColumns(int ncolumns);

  int size() const { return size_; }
  int ncolumns() const { return static_cast<int>(columns_.size()); }
  std::uint64_t* column(int index) const { return columns_[index].data(); }
  int* tags() const { return tags_.data(); }

  /// The columns' addresses, for kernels.
  void* const* table() const { return table_.data(); }

  /// An Error that gives the size if there is no room. The particles are then as they were. The node's other
  /// ranks may be about to add some too.
  void reserve(std::int64_t size, std::int64_t added_by_neighbours = 0);

  /// To no more than has been reserved. New particles have undefined values.
  void resize(int size) { size_ = size; }

  /// Gives back most of the memory if most is unused.
  void trim();

  /// Particle n becomes the one that was `order[n]`. If there is no room for that, nothing changes.
  void reorder(const int* order);

 private:
  void reallocate(std::size_t capacity);
  void update_table();

  std::vector<Buffer<std::uint64_t>> columns_;
  Buffer<int> tags_;
  Buffer<void*> table_;
  int size_ = 0;
  std::size_t capacity_ = 0;  // of the smallest
};

}  // namespace ashlar::detail
