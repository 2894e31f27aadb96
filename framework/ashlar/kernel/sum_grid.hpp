// An exact sum for each point of a line or a plane, and the kernels that add to them.
#pragma once

#include <array>
#include <vector>

#include "ashlar/kernel/pair_sum.hpp"
#include "ashlar/kernel/work_table.hpp"

namespace ashlar::detail {

/// Each word of a sum has room for what this many terms add to it.
inline constexpr std::int64_t most_grid_terms = std::int64_t{1} << 31;

/// The words that a sum of `terms` terms can reach, if their magnitudes are 0 or from `least` to `greatest`.
/// Most data needs four or five of the 71.
WordRange words_reached(std::int64_t terms, double least, double greatest);

/// A kernel's view of the sums. Point p adds to the one at `p * kept`.
struct SumGrid {
  std::int64_t* words;
  WordRange range;
  Box box;       ///< of the sums
  IntVect kept;  ///< 0 on the axes that are summed over, and 1 on the others

  KOKKOS_FUNCTION std::int64_t* words_for(const IntVect& point) const {
    return words + place_in(box, point * kept) * range.count;
  }

  /// The size of a part of `piece` that goes to one sum, or to `lanes` neighbouring ones if x is kept.
  KOKKOS_FUNCTION IntVect extent(const Box& piece, int lanes) const {
    return (1 - kept) * piece.size() + kept * IntVect(lanes, 1, 1);
  }
};

/// The table that `add_to_grid` needs for `regions`. On a GPU each item is a warp's, and is long on the axes
/// that are summed over.
WorkTable sum_grid_table(const std::vector<Region>& regions, const IntVect& kept);

/// Rounds each sum into `results`, where kernels run, and spoils the words.
void round_grid(const SumGrid& grid, double* results);

/// One CPU thread's part: it takes rows along x, and holds them back until their sums are finished.
class HostRowSums {
 public:
  static constexpr int lanes = 256;

  explicit HostRowSums(const SumGrid& grid);

  /// Takes `count` terms of a row, at most `lanes`, and overwrites them.
  void add(double* terms, int count);

  /// Adds what it has taken to the grid, as rows that start at `first`, and are `count` long if x is kept.
  void finish(const IntVect& first, int count);

 private:
  /// The pairs that share a row, if x is summed over.
  static constexpr int row_pairs = 32;

  void add_to_lanes(double* terms, int count);
  void spill(int lane, double part);
  void empty_pair(int lane);

  SumGrid grid_;
  bool is_shared_;
  std::array<double, lanes> high_{};
  std::array<double, lanes> low_{};
  std::vector<std::int64_t> words_;
};

template <class Cell>
ASHLAR_DETAIL_FLATTEN void add_rows(const Box part, const Cell cell, HostRowSums& sums) {
  const int i_end = part.hi()[0] + 1;
  for (int k = part.lo()[2]; k <= part.hi()[2]; ++k) {
    for (int j = part.lo()[1]; j <= part.hi()[1]; ++j) {
      for (int start = part.lo()[0]; start < i_end; start += HostRowSums::lanes) {
        const int count = std::min(HostRowSums::lanes, i_end - start);
        double terms[HostRowSums::lanes];
        ASHLAR_DETAIL_INDEPENDENT
        for (int m = 0; m < count; ++m) terms[m] = static_cast<double>(cell(start + m, j, k));
        sums.add(terms, count);
      }
    }
  }
  sums.finish(part.lo(), part.size()[0]);
}

/// Calls `visit(part)` for `piece` cut into boxes of `extent`.
template <class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_part(const Box& piece, const IntVect& extent, const Visit& visit) {
  for (int k = piece.lo()[2]; k <= piece.hi()[2]; k += extent[2]) {
    for (int j = piece.lo()[1]; j <= piece.hi()[1]; j += extent[1]) {
      for (int i = piece.lo()[0]; i <= piece.hi()[0]; i += extent[0])
        visit(Box({i, j, k}, min(IntVect(i, j, k) + extent - 1, piece.hi())));
    }
  }
}

template <class Body>
struct GpuGridKernel {
  TableWork work;
  Body body;
  SumGrid grid;

  KOKKOS_FUNCTION void operator()(int item_index, int lane) const {
    const WorkItem item = work.item(item_index);
    const auto cell = body(item.id);
    for_each_part(item.box(), grid.extent(item.box(), warp_lanes), [&](const Box& part) {
      const IntVect first = part.lo() + IntVect(lane, 0, 0);
      const SharedSum spill{grid.words_for(min(first, part.hi())), grid.range};
      PairSum pair;
      if (part.contains(first)) add_lane(first, part.hi(), cell, pair, spill);
      if (grid.kept[0] != 0) return pair.empty(spill);
      pair.empty_warp(lane, spill);
    });
  }

  // Several values are loaded before any is used, to hide the memory's latency.
  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION static void add_lane(const IntVect& first, const IntVect& last,
                                                   const Cell& cell, PairSum& pair, const SharedSum& spill) {
    for (IntVect p = first; p[2] <= last[2];) {
      double terms[4];
      ASHLAR_DETAIL_UNROLL
      for (double& term : terms) {
        term = p[2] <= last[2] ? static_cast<double>(cell(p[0], p[1], p[2])) : 0;
        p = p[0] + warp_lanes <= last[0] ? IntVect(p[0] + warp_lanes, p[1], p[2])
            : p[1] < last[1]             ? IntVect(first[0], p[1] + 1, p[2])
                                         : first.with(2, p[2] + 1);
      }
      ASHLAR_DETAIL_UNROLL
      for (const double term : terms) pair.add(term, spill);
    }
  }
};

/// One launch that adds `body(id)(i, j, k)` to the grid, for every point of every region.
template <class Body>
void add_to_grid(const SumGrid& grid, const WorkTable& table, const Body& body, const Label& label) {
  if (table.empty()) return;
  const TableWork work = table.work();
  if constexpr (has_gpu) {
    if (on_gpu()) return launch_groups<warp_lanes>(label, work.count, GpuGridKernel<Body>{work, body, grid});
  }
  const auto add_share = [&](int share) {
    HostRowSums sums(grid);
    work.for_share(share, 0, [&](int id, const Box& piece) {
      for_each_part(piece, grid.extent(piece, HostRowSums::lanes),
                    [&](const Box& part) { add_rows(part, body(id), sums); });
    });
  };
  launch_shares(label, add_share, Coverage::of_fields(0));
}

}  // namespace ashlar::detail
