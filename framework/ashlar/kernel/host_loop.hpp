// How CPU threads divide a box, and the order in which one thread walks its part.
#pragma once

#include <algorithm>

#include "ashlar/index/box_pieces.hpp"
#include "ashlar/kernel/launch.hpp"

namespace ashlar::detail {

/// Calls `visit(piece)` for the few boxes that make up share `share` of `shares` equal runs of `box` in
/// memory.
template <class Visit>
void for_each_piece(const Box& box, int share, int shares, Visit&& visit) {
  const IntVect size = box.size();
  const std::int64_t row = size[0];
  const std::int64_t plane = row * size[1];
  // Shares end on whole rows where there are enough of them.
  const std::int64_t grain = std::int64_t{size[1]} * size[2] >= std::int64_t{8} * shares ? row : 1;
  const std::int64_t grains = box.num_points() / grain;
  const std::int64_t end = grains * (share + 1) / shares * grain;
  for (std::int64_t at = grains * share / shares * grain; at < end;) {
    const IntVect first = nth_point(box, at) - box.lo();
    const std::int64_t left = end - at;
    IntVect count = 1;
    if (at % plane == 0 && left >= plane) {
      count = size.with(2, static_cast<int>(left / plane));
    } else if (first[0] == 0 && left >= row) {
      count = {size[0], static_cast<int>(std::min<std::int64_t>(left / row, size[1] - first[1])), 1};
    } else {
      count[0] = static_cast<int>(std::min(left, row - first[0]));
    }
    visit(Box(box.lo() + first, box.lo() + first + count - 1));
    at += count.product();
  }
}

/// Calls `visit(j, k)` for each row, in slabs thin enough that a stencil finds the last two planes in cache.
template <class Visit>
void for_each_row(const Box& box, Visit&& visit) {
  constexpr int slab_cells = 8192;
  const int slab = std::max(8, slab_cells / box.size()[0]);
  for (int first = box.lo()[1]; first <= box.hi()[1]; first += slab) {
    const int last = std::min(first + slab - 1, box.hi()[1]);
    for (int k = box.lo()[2]; k <= box.hi()[2]; ++k) {
      for (int j = first; j <= last; ++j) visit(j, k);
    }
  }
}

/// Calls `cell(i, j, k)` throughout `box`. The closure is taken by value: the compiler then knows that no
/// store changes it, and keeps what it holds in registers.
template <class Cell>
ASHLAR_DETAIL_FLATTEN void sweep_forwards(const Box box, const Cell cell) {
  // g++ drops a loop's pragma if its condition holds a call.
  const int i_first = box.lo()[0];
  const int i_end = box.hi()[0] + 1;
  const int j_end = box.hi()[1] + 1;
  if (box.size()[0] == 1) {
    for (int k = box.lo()[2]; k <= box.hi()[2]; ++k) {
      ASHLAR_DETAIL_INDEPENDENT
      for (int j = box.lo()[1]; j < j_end; ++j) cell(i_first, j, k);
    }
    return;
  }
  for_each_row(box, [&](int j, int k) {
    ASHLAR_DETAIL_INDEPENDENT
    for (int i = i_first; i < i_end; ++i) cell(i, j, k);
  });
}

template <class Cell>
void sweep(const Box& box, const Cell& cell) {
  in_any_order(box, cell, [](const Box& all, const auto& each) { sweep_forwards(all, each); });
}

}  // namespace ashlar::detail
