#include "ashlar/stencil/pass_items.hpp"

#include <unistd.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <tuple>

namespace ashlar::detail {
namespace {

void append(std::vector<WorkItem>& items, const std::vector<Box>& pieces, int id) {
  for (const Box& piece : pieces) items.push_back({.lo = piece.lo(), .id = id, .size = piece.size()});
}

// Only glibc tells it.
long level2_cache_bytes() {
#ifdef _SC_LEVEL2_CACHE_SIZE
  return sysconf(_SC_LEVEL2_CACHE_SIZE);
#else
  return 0;
#endif
}

// The largest item whose planes stay in a core's cache, unless so few rows would be mostly overlap.
IntVect host_tile(const StencilShape& shape, const IntVect& size, int steps) {
  // A large second-level cache is worth staying within. With a small one the planes are in the third anyway.
  const int cached_doubles = level2_cache_bytes() >= 1 << 20 ? 1 << 16 : 1 << 17;
  const int length = ceil_div(size[0], ceil_div(size[0], max_item_length));
  const int planes = steps * (size[2] > 1 ? 2 * shape.radius + 1 : 1) * shape.ncomp;
  const int least_rows = (level2_cache_bytes() >= 1 << 21 ? 4 : 8) * steps * shape.radius;
  return {length, std::max(cached_doubles / (planes * length), least_rows), size[2]};
}

// Cuts along z keep a thread on the pages that it touched first, but each one adds to the work done twice.
IntVect cuts_into(int pieces, const IntVect& size) {
  IntVect cuts = 1;
  for (int factor = 2; pieces > 1; ++factor) {
    for (; pieces % factor == 0; pieces /= factor) {
      const IntVect left = ceil_div(size, cuts);
      const bool z_serves = left[2] >= 64 * factor || left[2] >= std::max(left[1], factor);
      cuts[z_serves ? 2 : left[1] >= factor ? 1 : 0] *= factor;
    }
  }
  return min(cuts, size);
}

// Bit 2 axis + side is set if `box` reaches beyond that side of `inside`.
unsigned sides_crossed(const Box& box, const Box& inside) {
  unsigned sides = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.lo()[axis] < inside.lo()[axis]) sides |= 1U << (2U * axis);
    if (box.hi()[axis] > inside.hi()[axis]) sides |= 2U << (2U * axis);
  }
  return sides;
}

// Cuts columns of one tile into the marches of one launch.
std::vector<WorkItem> cut_columns(const std::vector<Region>& columns, const MarchShape& shape,
                                  const Box& inside) {
  const int along = turned(shape.span, 2);
  const int reach = shape.stencil.radius * shape.steps;
  // Long marches do least work twice, but there must be enough of them to fill the GPU.
  const int teams_wanted = shape.span == Span::xyz ? 512 : 4096;
  std::int64_t planes = 0;
  for (const Region& column : columns) planes += column.box.size()[along];
  const int depth = static_cast<int>(std::clamp<std::int64_t>(planes / teams_wanted, 4 * reach, 256));
  std::vector<WorkItem> items;
  for (const auto& [box, id] : columns)
    append(items, split_evenly(box, IntVect(1).with(along, ceil_div(box.size()[along], depth))), id);
  // The slow ones go first and the short ones last, so that few teams are left running alone at the end.
  // Neighbours go together, and find each other's planes in cache.
  const auto rank = [&](const WorkItem& item) {
    const int kind = item.size[along] <= reach ? 2 : inside.contains(grow(item.box(), reach)) ? 1 : 0;
    return std::tuple(kind, item.id, item.lo[along]);
  };
  std::stable_sort(items.begin(), items.end(),
                   [&](const WorkItem& a, const WorkItem& b) { return rank(a) < rank(b); });
  return items;
}

}  // namespace

std::vector<WorkItem> host_items(const std::vector<Region>& regions, const StencilShape& shape, int steps,
                                 int threads) {
  const int count = static_cast<int>(regions.size());
  std::vector<WorkItem> items;
  for (const auto& [box, id] : regions) {
    const IntVect cuts =
        cuts_into(count >= 16 * threads ? 1 : threads / std::gcd(count, threads), box.size());
    const IntVect tiles = ceil_div(ceil_div(box.size(), cuts), host_tile(shape, box.size(), steps));
    for (const Box& slab : split_evenly(box, cuts))
      append(items, split_evenly(slab, min(tiles, slab.size())), id);
  }
  return items;
}

PassItems march_items(const std::vector<Region>& regions, const MarchShape& shape, const Box& inside,
                      unsigned varying_sides) {
  const int along = turned(shape.span, 2);
  const int reach = shape.stencil.radius * shape.steps;
  std::vector<Region> slow;
  std::vector<Region> fast;
  for (const auto& [box, id] : regions) {
    // An item that meets a wall runs slower code all the way, so those that march into one are kept short.
    std::vector<Box> slabs = {box};
    const Box clear = slice(box, along, inside.lo()[along] + reach, inside.hi()[along] - reach);
    if (clear.size()[along] > 8 * reach) {
      subtract(slabs, clear);
      slabs.push_back(clear);
    }
    for (const Box& slab : slabs) {
      for (const Box& column :
           split_by_size(slab, turned(shape.span, shape.tile()).with(along, slab.size()[along])))
        ((sides_crossed(grow(column, reach), inside) & varying_sides) != 0 ? slow : fast)
            .push_back({column, id});
    }
  }
  std::vector<WorkItem> items = cut_columns(slow, shape, inside);
  const int at_varying_walls = static_cast<int>(items.size());
  std::ranges::copy(cut_columns(fast, shape, inside), std::back_inserter(items));
  return {WorkTable(items), at_varying_walls};
}

}  // namespace ashlar::detail
