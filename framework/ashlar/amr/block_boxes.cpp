#include "ashlar/amr/block_boxes.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "ashlar/core/error.hpp"
#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {
namespace {

struct CostedBlock {
  IntVect index;
  double cost;
};

// Joins the boxes that meet end to end.
void join_along(std::vector<Box>& boxes, int axis) {
  const auto section = [a = (axis + 2) % 3, b = (axis + 1) % 3](const Box& box) {
    return std::tuple(box.lo()[a], box.lo()[b], box.hi()[a], box.hi()[b]);
  };
  std::ranges::sort(boxes, {}, [&](const Box& box) { return std::pair(section(box), box.lo()[axis]); });
  std::vector<Box> joined;
  for (const Box& box : boxes) {
    if (!joined.empty() && section(joined.back()) == section(box) &&
        joined.back().hi()[axis] + 1 == box.lo()[axis]) {
      joined.back() = Box(joined.back().lo(), box.hi());
    } else {
      joined.push_back(box);
    }
  }
  boxes = std::move(joined);
}

// Rows are as long as can be, for vectors and cache lines. Then comes z, along which kernels march.
void add_merged(const BlockSet& blocks, int rank, const BlockSharing& sharing, OwnedBoxes& all) {
  std::vector<Box> merged;
  for (const BlockRun& run : blocks.runs()) merged.push_back(run.box());
  join_along(merged, 2);
  join_along(merged, 1);
  std::ranges::sort(merged, precedes, &Box::lo);
  const IntVect unit = all_le(sharing.block, sharing.most_cells) ? sharing.block : sharing.ratio;
  const IntVect most_units = max(coarsen(sharing.most_cells, unit), 1);
  for (const Box& box : merged) {
    const Box units = coarsen(refine(box, sharing.block), unit);
    for_each_even_piece(units, ceil_div(units.size(), most_units),
                        [&](const Box& piece) { all.boxes.push_back(refine(piece, unit)); });
  }
  all.owners.resize(all.boxes.size(), rank);
}

// A cut across x shortens the rows, so it has to be clearly the best.
int axis_to_cut(std::span<const CostedBlock> blocks) {
  IntVect lo = blocks[0].index;
  IntVect hi = lo;
  for (const CostedBlock& block : blocks) {
    lo = min(lo, block.index);
    hi = max(hi, block.index);
  }
  const IntVect length = hi - lo + 1;
  const int axis = length[2] >= length[1] ? 2 : 1;
  return length[0] > 4 * length[axis] ? 0 : axis;
}

void bisect(std::span<CostedBlock> blocks, std::span<const int> ranks, const BlockSharing& sharing,
            OwnedBoxes& all) {
  if (blocks.empty()) return;
  if (ranks.size() == 1) {
    std::vector<BlockRun> runs;
    for (const auto& [index, cost] : blocks) runs.push_back({index[2], index[1], index[0], index[0]});
    return add_merged(BlockSet(std::move(runs)), ranks[0], sharing, all);
  }
  const int axis = axis_to_cut(blocks);
  std::ranges::sort(blocks, [axis](const CostedBlock& a, const CostedBlock& b) {
    return a.index[axis] != b.index[axis] ? a.index[axis] < b.index[axis] : precedes(a.index, b.index);
  });
  const std::size_t low_ranks = ranks.size() / 2;
  double weights[2] = {};
  for (std::size_t n = 0; n < ranks.size(); ++n)
    weights[n < low_ranks ? 0 : 1] += sharing.rank_weights[ranks[n]];
  double share = 0;
  for (const CostedBlock& block : blocks) share += block.cost;
  share *= weights[0] / (weights[0] + weights[1]);
  std::size_t low = 0;
  while (low < blocks.size() && blocks[low].cost / 2 < share) share -= blocks[low++].cost;
  bisect(blocks.first(low), ranks.first(low_ranks), sharing, all);
  bisect(blocks.subspan(low), ranks.subspan(low_ranks), sharing, all);
}

}  // namespace

OwnedBoxes boxes_for(const BlockSet& blocks, const BlockSharing& sharing) {
  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(sharing.rank_weights); ++rank) {
    if (sharing.rank_weights[rank] > 0) ranks.push_back(rank);
  }
  OwnedBoxes all;
  if (ranks.size() == 1 && !sharing.cost) {
    add_merged(blocks, ranks[0], sharing, all);
    return all;
  }
  std::vector<CostedBlock> costed;
  for (const BlockRun& run : blocks.runs()) {
    for_each_point(run.box(), [&](const IntVect& index) {
      const Box cells = refine(Box(index, index), sharing.block);
      const double cost = sharing.cost ? sharing.cost(cells) : 1;
      require(cost > 0 && std::isfinite(cost), "the cost of the block of ", cells, " is ", cost,
              "; it must be finite and above 0");
      costed.push_back({index, cost});
    });
  }
  bisect(costed, ranks, sharing, all);
  return all;
}

}  // namespace ashlar::detail
