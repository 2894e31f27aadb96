// Shares a level's blocks among the ranks, and merges each rank's into boxes. Index work only.
#pragma once

#include <functional>

#include "ashlar/amr/block_set.hpp"

namespace ashlar::detail {

struct BlockSharing {
  IntVect block;       ///< its cells along each axis
  IntVect ratio;       ///< every box holds whole coarse cells
  IntVect most_cells;  ///< along a side of a box
  std::vector<double> rank_weights;
  std::function<double(const Box& cells)> cost{};  ///< of a block; they are all alike if it is empty
};

struct OwnedBoxes {
  std::vector<Box> boxes;
  std::vector<int> owners;
};

/// By recursive bisection, which gives each rank a compact part whose cost is within a block or two of its
/// share.
OwnedBoxes boxes_for(const BlockSet& blocks, const BlockSharing& sharing);

}  // namespace ashlar::detail
