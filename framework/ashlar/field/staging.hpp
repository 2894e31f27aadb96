// A window through which the host reads or writes a field, a bounded part at a time.
#pragma once

#include <vector>

#include "ashlar/field/storage.hpp"
#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {

/// The size of a staging buffer.
inline constexpr int staged_points = 1 << 20;

/// Part of a local box, and where its points start in the buffer.
struct StagedPiece {
  Box box;
  int local;
  std::int64_t start;

  std::int64_t end() const { return start + box.num_points(); }
};

/// This rank's valid points of centring `type`, in order, in batches that each fit the buffer.
inline std::vector<std::vector<StagedPiece>> staging_batches(const FieldShape& shape, IndexType type) {
  std::vector<std::vector<StagedPiece>> batches;
  for (int local = 0; local < shape.num_local(); ++local) {
    for (const Box& piece : split_by_points(convert(shape.validbox(local), type), staged_points)) {
      if (batches.empty() || batches.back().back().end() + piece.num_points() > staged_points) {
        batches.push_back({{piece, local, 0}});
      } else {
        batches.back().push_back({piece, local, batches.back().back().end()});
      }
    }
  }
  return batches;
}

}  // namespace ashlar::detail
