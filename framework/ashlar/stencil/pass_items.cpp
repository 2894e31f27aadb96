#include "ashlar/stencil/pass_items.hpp"

#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "ashlar/stencil/march_shape.hpp"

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
  const int length = ceil_div(size[0], ceil_div(size[0], 1024));
  const int planes = steps * (size[2] > 1 ? 2 * shape.radius + 1 : 1) * shape.ncomp;
  return {length, std::max(cached_doubles / (planes * length), 4 * steps * shape.radius), size[2]};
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

std::vector<WorkItem> march_items(const std::vector<Region>& regions, const StencilShape& shape, int steps,
                                  const Box& inside) {
  const IntVect across = march_shape(shape, steps).tile(shape, steps);
  const int reach = shape.radius * steps;
  // Long marches do least work twice, but there must be enough of them to fill the GPU.
  constexpr int teams_wanted = 512;
  std::int64_t planes = 0;
  for (const Region& region : regions) planes += ceil_div(region.box.size(), across.with(2, 1)).product();
  const int depth = static_cast<int>(std::clamp<std::int64_t>(planes / teams_wanted, 4 * reach, 128));

  std::vector<WorkItem> items;
  for (const auto& [box, id] : regions) {
    // An item that meets a wall runs slower code all the way, so those at a z wall are kept short.
    std::vector<Box> slabs = {box};
    const Box clear = slice(box, 2, inside.lo()[2] + reach, inside.hi()[2] - reach);
    if (clear.size()[2] > 8 * reach) {
      subtract(slabs, clear);
      slabs.push_back(clear);
    }
    for (const Box& slab : slabs) {
      for (const Box& part : split_evenly(slab, {1, 1, ceil_div(slab.size()[2], depth)})) {
        append(items, split_by_size(part, across.with(2, depth)), id);
      }
    }
  }
  // The slow ones go first and the short ones last, so that few teams are left running alone at the end.
  const auto rank = [&](const WorkItem& item) {
    return item.size[2] <= reach ? 2 : inside.contains(grow(item.box(), reach)) ? 1 : 0;
  };
  std::stable_sort(items.begin(), items.end(),
                   [&](const WorkItem& a, const WorkItem& b) { return rank(a) < rank(b); });
  return items;
}

}  // namespace ashlar::detail
