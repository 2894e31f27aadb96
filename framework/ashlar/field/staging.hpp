// A window through which the host reads or writes a field, a bounded part at a time.
#pragma once

#include <vector>

#include "ashlar/field/storage.hpp"
#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {

/// The size of a staging buffer.
inline constexpr int staged_points = 1 << 20;

/// Points for one local box, and where they start in the buffer.
struct StagedPiece {
  Box box;
  int local;
  std::int64_t start;

  std::int64_t end() const { return start + box.num_points(); }
};

/// Pieces that are in the buffer together.
using StagedBatch = std::vector<StagedPiece>;

/// This rank's valid points of centring `type`, in order, in batches that each fit the buffer.
std::vector<StagedBatch> staging_batches(const FieldShape& shape, IndexType type);

enum class Towards { field, buffer };

/// Copies between a pinned `buffer` and the valid points of `field` that `batch` holds, and waits for that.
template <class T>
void copy_staged(Towards towards, const StagedBatch& batch, T* buffer, const Storage<T>& field, int comp);

}  // namespace ashlar::detail
