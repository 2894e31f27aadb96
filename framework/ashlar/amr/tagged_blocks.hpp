// Reduces a level's tags to the blocks of the next level that they ask for.
#pragma once

#include "ashlar/amr/block_set.hpp"
#include "ashlar/field/fab_array.hpp"

namespace ashlar::detail {

/// The blocks of `finer` that lie over a cell within `buffer` cells of a tag. Collective, and the ranks
/// exchange only blocks.
std::vector<BlockRun> tagged_blocks(const FabArray<int>& tags, const IntVect& buffer, const BlockGrid& finer,
                                    const IntVect& ratio);

}  // namespace ashlar::detail
