#include "ashlar/amr/block_set.hpp"

#include <algorithm>

#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {

void BlockGrid::add_blocks_of(const Box& cells, std::vector<BlockRun>& runs) const {
  const Box domain = coarsen(geom.domain(), size);
  const Box blocks = coarsen(cells, size);
  const IntVect wraps = min(Periodicity(geom).period(), 1);
  const Box periods(wraps * coarsen(blocks.lo() - domain.lo(), domain.size()),
                    wraps * coarsen(blocks.hi() - domain.lo(), domain.size()));
  for_each_point(periods, [&](const IntVect& period) {
    const Box part = intersect(shift(blocks, -period * domain.size()), domain);
    for_each_point(slice(part, 0, part.lo()[0], part.lo()[0]),
                   [&](const IntVect& row) { runs.push_back({row[2], row[1], row[0], part.hi()[0]}); });
  });
}

BlockSet::BlockSet(std::vector<BlockRun> runs) {
  std::ranges::sort(runs);
  for (const BlockRun& run : runs) {
    BlockRun* const open = runs_.empty() ? nullptr : &runs_.back();
    if (open != nullptr && open->k == run.k && open->j == run.j && run.first <= open->last + 1) {
      open->last = std::max(open->last, run.last);
    } else {
      runs_.push_back(run);
    }
  }
}

std::int64_t BlockSet::count() const {
  std::int64_t blocks = 0;
  for (const BlockRun& run : runs_) blocks += run.last - run.first + 1;
  return blocks;
}

bool BlockSet::contains(const BlockRun& run) const {
  const auto after =
      std::ranges::upper_bound(runs_, BlockRun{run.k, run.j, run.first, std::numeric_limits<int>::max()});
  return after != runs_.begin() && after[-1].box().contains(run.box());
}

BlockSet Nesting::nested_part(const BlockSet& fine, const BlockSet& below) const {
  std::vector<BlockRun> support;
  const auto is_nested = [&](const BlockRun& run) {
    support.clear();
    add_support(run, support);
    return std::ranges::all_of(support, [&](const BlockRun& needed) { return below.contains(needed); });
  };
  std::vector<BlockRun> kept;
  for (const BlockRun& run : fine.runs()) {
    if (is_nested(run)) {
      kept.push_back(run);
      continue;
    }
    for (int i = run.first; i <= run.last; ++i) {
      if (is_nested({run.k, run.j, i, i})) kept.push_back({run.k, run.j, i, i});
    }
  }
  return BlockSet(std::move(kept));
}

}  // namespace ashlar::detail
