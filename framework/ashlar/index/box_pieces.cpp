#include "ashlar/index/box_pieces.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "ashlar/core/error.hpp"

namespace ashlar::detail {

std::vector<Box> split_evenly(const Box& box, const IntVect& counts) {
  std::vector<Box> pieces;
  pieces.reserve(counts.product());
  for_each_even_piece(box, counts, [&](const Box& piece) { pieces.push_back(piece); });
  return pieces;
}

std::vector<Box> split_by_size(const Box& box, const IntVect& size) {
  std::vector<Box> pieces;
  for_each_point(Box(0, ceil_div(box.size(), size) - 1), [&](const IntVect& piece) {
    const IntVect lo = box.lo() + piece * size;
    pieces.emplace_back(lo, lo + min(size - 1, box.hi() - lo), box.type());
  });
  return pieces;
}

std::vector<Box> split_by_weights(const Box& box, std::span<const double> weights) {
  if (weights.size() == 1) return {box};
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::size_t count = 1;
  double low = weights[0];
  while (count + 1 < weights.size() && low + weights[count] / 2 < total / 2) low += weights[count++];
  // Long rows are worth more than a small surface.
  const IntVect size = box.size();
  const int axis = size[0] > 4.0 * std::max(size[1], size[2]) || (size[1] == 1 && size[2] == 1) ? 0
                   : size[1] > size[2]                                                          ? 1
                                                                                                : 2;
  const int cut =
      box.lo()[axis] + (total > 0 ? static_cast<int>(std::lround(size[axis] * (low / total))) : 0);
  std::vector<Box> pieces = split_by_weights(slice(box, axis, box.lo()[axis], cut - 1), weights.first(count));
  const std::vector<Box> rest =
      split_by_weights(slice(box, axis, cut, box.hi()[axis]), weights.subspan(count));
  pieces.insert(pieces.end(), rest.begin(), rest.end());
  return pieces;
}

IntVect counts_for_points(const Box& box, int most) {
  IntVect size = 1;
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = std::min(box.size()[axis], most / static_cast<int>(size.product()));
  }
  return ceil_div(box.size(), size);
}

std::vector<Box> split_by_points(const Box& box, int most) {
  return box.empty() ? std::vector<Box>() : split_evenly(box, counts_for_points(box, most));
}

std::vector<Box> with_ghosts(const Box& valid, const IntVect& width, bool faces_only) {
  if (!faces_only) return {grow(valid, width)};
  std::vector<Box> pieces = {valid};
  for (int axis = 0; axis < 3; ++axis) {
    const Box grown = grow(valid, width * IntVect::unit(axis));
    pieces.push_back(slice(grown, axis, grown.lo()[axis], valid.lo()[axis] - 1));
    pieces.push_back(slice(grown, axis, valid.hi()[axis] + 1, grown.hi()[axis]));
  }
  return pieces;
}

Box coarsen_exactly(const Box& cells, const IntVect& ratio) {
  require(all_le(1, ratio), "coarsen: the ratio must be 1 or more, and is ", ratio);
  const Box coarse = coarsen(cells, ratio);
  require(refine(coarse, ratio) == cells, "coarsen: the box of ", cells,
          " does not hold whole coarse cells at a ratio of ", ratio);
  return coarse;
}

Box refine_exactly(const Box& cells, const IntVect& ratio) {
  require(all_le(1, ratio), "refine: the ratio must be 1 or more, and is ", ratio);
  constexpr int farthest = 1 << 30;
  require(all_le(max(-cells.lo(), cells.hi() + 1), coarsen(IntVect(farthest - 1), ratio)),
          "refine: at a ratio of ", ratio, " the box of ", cells, " would have indices beyond the limit of ",
          farthest);
  return refine(cells, ratio);
}

void subtract(std::vector<Box>& pieces, const Box& hole) {
  for (std::size_t n = pieces.size(); n-- > 0;) {
    if (intersect(pieces[n], hole).empty()) continue;
    Box rest = pieces[n];
    pieces[n] = pieces.back();
    pieces.pop_back();
    // Cutting along z first leaves the longest rows.
    for (int axis = 2; axis >= 0; --axis) {
      for (const Box& side : {slice(rest, axis, rest.lo()[axis], hole.lo()[axis] - 1),
                              slice(rest, axis, hole.hi()[axis] + 1, rest.hi()[axis])}) {
        if (!side.empty()) pieces.push_back(side);
      }
      rest = slice(rest, axis, hole.lo()[axis], hole.hi()[axis]);
    }
  }
}

}  // namespace ashlar::detail
