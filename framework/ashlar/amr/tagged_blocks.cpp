#include "ashlar/amr/tagged_blocks.hpp"

#include "ashlar/field/fused.hpp"
#include "ashlar/runtime/all_gather.hpp"

namespace ashlar::detail {
namespace {

// A box's flags, one for each block within its reach.
struct FlagWindow {
  Box blocks;
  std::int64_t start;
};

// Its i counts blocks, so that it takes the part of a row of tags that lies under one block.
struct FlagBlocks {
  const Array4<int>* tags;
  const FlagWindow* windows;
  int* flags;
  IntVect footprint;
  IntVect buffer;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int local) const {
    return [all = *this, tag = Array4<const int>(tags[local]), window = windows[local]](int i, int j, int k) {
      int first = Kokkos::max(i * all.footprint[0], tag.box().lo()[0]);
      int last = Kokkos::min((i + 1) * all.footprint[0] - 1, tag.box().hi()[0]);
      while (first <= last && tag(first, j, k) == 0) ++first;
      if (first > last) return;
      while (tag(last, j, k) == 0) --last;
      const Box near = coarsen(grow(Box({first, j, k}, {last, j, k}), all.buffer), all.footprint);
      for (int z = near.lo()[2]; z <= near.hi()[2]; ++z) {
        for (int y = near.lo()[1]; y <= near.hi()[1]; ++y) {
          int* const row = all.flags + window.start + place_in(window.blocks, {near.lo()[0], y, z});
          for (int x = 0; x < near.size()[0]; ++x) {
            if (Kokkos::atomic_load(row + x) == 0) Kokkos::atomic_store(row + x, 1);
          }
        }
      }
    };
  }
};

}  // namespace

std::vector<BlockRun> tagged_blocks(const FabArray<int>& tags, const IntVect& buffer, const BlockGrid& finer,
                                    const IntVect& ratio) {
  const Storage<int>& field = storage(tags);
  const IntVect footprint = coarsen(finer.size, ratio);
  std::vector<FlagWindow> windows;
  std::int64_t count = 0;
  for (int local = 0; local < field.num_local(); ++local) {
    windows.push_back({coarsen(grow(field.validbox(local), buffer), footprint), count});
    count += windows.back().blocks.num_points();
  }
  std::vector<int> flags(count);
  const Buffer<FlagWindow> on_device(windows, "ashlar::tagged_blocks");
  const Buffer<int> set(flags, "ashlar::tagged_blocks");
  const WorkTable& segments = cached_table(field, cache_key("tag rows", footprint[0]), [&](int local) {
    return std::array{coarsen(field.validbox(local), {footprint[0], 1, 1})};
  });
  for_each_cell(segments, FlagBlocks{field.table(), on_device.data(), set.data(), footprint, buffer},
                "ashlar::tagged_blocks", {});
  if (count > 0) copy_to_host(flags.data(), set.data(), count * sizeof(int));

  std::vector<BlockRun> runs;
  for (const FlagWindow& window : windows) {
    const Box& blocks = window.blocks;
    for_each_point(slice(blocks, 0, blocks.lo()[0], blocks.lo()[0]), [&](const IntVect& start) {
      const int* const row = &flags[window.start + place_in(blocks, start)];
      for (int x = 0; x < blocks.size()[0]; ++x) {
        if (row[x] == 0) continue;
        const IntVect first = start.with(0, start[0] + x);
        while (x + 1 < blocks.size()[0] && row[x + 1] != 0) ++x;
        finer.add_blocks_of(refine(Box(first, start.with(0, start[0] + x)), finer.size), runs);
      }
    });
  }
  return all_gather(field.layout.comm(), BlockSet(std::move(runs)).runs());
}

}  // namespace ashlar::detail
