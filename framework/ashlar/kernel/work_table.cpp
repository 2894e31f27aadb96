#include "ashlar/kernel/work_table.hpp"

#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {
namespace {

std::int64_t count_cells(const std::vector<Region>& regions) {
  std::int64_t cells = 0;
  for (const Region& region : regions) cells += region.box.num_points();
  return cells;
}

WorkItem whole(const Box& box, int id) { return {.lo = box.lo(), .id = id, .size = box.size()}; }

// Where there is work for every thread anyway, an item that is part of one plane stands for several, and the
// table is quicker to make.
void add_small_items(const Region& region, bool may_stack, std::vector<WorkItem>& items) {
  constexpr int most_planes = 8;
  const IntVect counts = counts_for_points(region.box, WorkTable::small_cells);
  const bool stacks = may_stack && counts[2] == region.box.size()[2];
  for_each_even_piece(region.box, stacks ? counts.with(2, ceil_div(counts[2], most_planes)) : counts,
                      [&](const Box& piece) {
                        WorkItem& item = items.emplace_back(whole(piece, region.id));
                        if (stacks) item.depth = static_cast<std::uint8_t>(std::exchange(item.size[2], 1));
                      });
}

std::vector<WorkItem> cut_for_gpu(const std::vector<Region>& regions, WorkTable::Cut cut) {
  constexpr std::int64_t plenty = 1 << 22;
  const std::int64_t total = count_cells(regions);
  std::vector<WorkItem> items;
  items.reserve(regions.size() + (cut == WorkTable::Cut::small ? total / WorkTable::small_cells : 0));
  for (const Region& region : regions) {
    const auto& [box, id] = region;
    if (box.empty()) continue;

    if (cut == WorkTable::Cut::small && box.num_points() <= WorkTable::small_cells) {
      items.push_back(whole(box, id));
    } else if (cut == WorkTable::Cut::small) {
      add_small_items(region, /*may_stack=*/total >= plenty, items);
    } else {
      const GpuTile tile = gpu_tile(box.size(), total);
      const IntVect cells = tile.cells();
      for_each_point(Box(0, ceil_div(box.size(), cells) - 1), [&](const IntVect& place) {
        items.push_back(first_block(Box(region.box.lo() + place * cells, region.box.hi()), region.id, tile));
      });
    }
  }
  return items;
}

// Small regions are dealt whole and in order, so that neighbours share a cache. One that would unbalance the
// threads is split among them all.
std::vector<std::vector<WorkItem>> cut_for_threads(const std::vector<Region>& regions, int shares) {
  const std::int64_t large = std::max<std::int64_t>(count_cells(regions) / (std::int64_t{16} * shares), 1024);
  std::int64_t small_cells = 0;
  for (const Region& region : regions) {
    if (region.box.num_points() <= large) small_cells += region.box.num_points();
  }
  std::vector<std::vector<WorkItem>> items(shares);
  std::int64_t dealt = 0;
  for (const Region& region : regions) {
    const std::int64_t cells = region.box.num_points();
    if (cells > large) {
      for (int share = 0; share < shares; ++share) {
        for_each_piece(region.box, share, shares,
                       [&](const Box& piece) { items[share].push_back(whole(piece, region.id)); });
      }
    } else if (cells > 0) {
      items[(dealt + cells / 2) * shares / small_cells].push_back(whole(region.box, region.id));
      dealt += cells;
    }
  }
  return items;
}

}  // namespace

WorkItem first_block(const Box& box, int id, const GpuTile& tile) {
  const auto bits = [](int threads) {
    return static_cast<std::uint8_t>(std::countr_zero(static_cast<unsigned>(threads)));
  };
  return {box.lo(),
          id,
          min(box.size(), tile.cells()),
          bits(tile.threads[0]),
          bits(tile.threads[1]),
          static_cast<std::uint8_t>(tile.depth)};
}

WorkTable::WorkTable(const std::vector<Region>& regions, Cut cut) {
  std::vector<WorkItem> items;
  if (on_gpu()) {
    items = cut_for_gpu(regions, cut);
  } else {
    int share = 0;
    for (const auto& own : cut_for_threads(regions, state().threads)) {
      items.insert(items.end(), own.begin(), own.end());
      first_of_share_[++share] = static_cast<int>(items.size());
    }
  }
  items_ = {items, "ashlar::work_table"};
}

WorkTable::WorkTable(const std::vector<WorkItem>& items) : items_(items, "ashlar::work_table") {
  const std::size_t shares = first_of_share_.size() - 1;
  for (std::size_t share = 0; share <= shares; ++share) {
    first_of_share_[share] = static_cast<int>(items.size() * share / shares);
  }
}

}  // namespace ashlar::detail
