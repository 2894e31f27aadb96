#include "ashlar/kernel/sum_grid.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "ashlar/kernel/host_sum.hpp"
#include "ashlar/kernel/parallel_for.hpp"

namespace ashlar::detail {
namespace {

struct RoundSums {
  SumGrid grid;
  double* results;

  KOKKOS_FUNCTION void operator()(int i, int /*j*/, int /*k*/) const {
    results[i] = ExactSum::round_words(grid.words + i * grid.range.count, grid.range.first, grid.range.count);
  }
};

// About `cells` cells of `box`: a warp's width of x, then as much of the summed axes as fits, then the rest.
IntVect warp_item_size(const Box& box, const IntVect& kept, int cells) {
  IntVect size(std::min(box.size()[0], warp_lanes), 1, 1);
  for (const int is_kept : {0, 1}) {
    for (int axis = 0; axis < 3; ++axis) {
      if (kept[axis] != is_kept) continue;
      const int times = std::max(1, cells / static_cast<int>(size.product()));
      size[axis] = std::min(box.size()[axis], size[axis] * times);
    }
  }
  return size;
}

}  // namespace

WordRange words_reached(std::int64_t terms, double least, double greatest) {
  if (!std::isfinite(greatest)) return {};
  if (greatest == 0) return {0, 1};
  const auto last_place = [](double value) { return std::max(0, std::ilogb(value) - 52 + 1074); };
  const int sum_bits = 53 + static_cast<int>(std::bit_width(static_cast<std::uint64_t>(terms)));
  const int first = last_place(least) / 32;
  return {first, (last_place(greatest) + sum_bits) / 32 + 1 - first};
}

WorkTable sum_grid_table(const std::vector<Region>& regions, const IntVect& kept) {
  if (!on_gpu()) return WorkTable(regions);
  constexpr std::int64_t resident_warps = 8192;
  std::int64_t total = 0;
  for (const Region& region : regions) total += region.box.num_points();
  const auto cells = static_cast<int>(std::clamp<std::int64_t>(total / resident_warps, 256, 4096));
  std::vector<WorkItem> items;
  for (const auto& [box, id] : regions) {
    for (const Box& piece : split_by_size(box, warp_item_size(box, kept, cells)))
      items.push_back({.lo = piece.lo(), .id = id, .size = piece.size()});
  }
  return WorkTable(items);
}

void round_grid(const SumGrid& grid, double* results) {
  for_box(Box(0, {static_cast<int>(grid.box.num_points()) - 1, 0, 0}), RoundSums{grid, results},
          "ashlar::round_sums");
}

HostRowSums::HostRowSums(const SumGrid& grid)
    : grid_(grid),
      is_shared_(state().threads > 1),
      words_((grid.kept[0] != 0 ? lanes : 1) * grid.range.count) {}

void HostRowSums::add(double* terms, int count) {
  const int pairs = grid_.kept[0] != 0 ? lanes : row_pairs;
  for (int start = 0; start < count; start += pairs)
    add_to_lanes(terms + start, std::min(pairs, count - start));
}

void HostRowSums::add_to_lanes(double* terms, int count) {
  if (add_to_pairs(high_.data(), low_.data(), terms, count) == 0) return;
  for (int lane = 0; lane < count; ++lane) {
    if (terms[lane] == 0) continue;
    spill(lane, std::exchange(terms[lane], 0));
    empty_pair(lane);
  }
}

void HostRowSums::spill(int lane, double part) {
  std::int64_t* const words = &words_[grid_.kept[0] * lane * grid_.range.count];
  grid_.range.split(part, [words](unsigned word, std::int64_t amount) { words[word] += amount; });
}

void HostRowSums::empty_pair(int lane) {
  spill(lane, std::exchange(high_[lane], 0));
  spill(lane, std::exchange(low_[lane], 0));
}

void HostRowSums::finish(const IntVect& first, int count) {
  const bool keeps_x = grid_.kept[0] != 0;
  // The upper pairs are taken as terms, which leaves them empty, while that fills a vector.
  constexpr int fewest_pairs = 4;
  for (int half = row_pairs / 2; !keeps_x && half >= fewest_pairs; half /= 2) {
    add_to_lanes(&high_[half], half);
    add_to_lanes(&low_[half], half);
  }
  for (int lane = 0; lane < (keeps_x ? count : fewest_pairs); ++lane) empty_pair(lane);
  std::int64_t* const totals = grid_.words_for(first);
  for (int w = 0; w < (keeps_x ? count : 1) * grid_.range.count; ++w) {
    const std::int64_t amount = std::exchange(words_[w], 0);
    if (!is_shared_) {
      totals[w] += amount;
    } else if (amount != 0) {
      Kokkos::atomic_add(totals + w, amount);
    }
  }
}

}  // namespace ashlar::detail
