#include "ashlar/mesh/distribution_mapping.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

#include "ashlar/core/error.hpp"

namespace ashlar {
namespace {

// Distance along a Hilbert curve through a cube of 2^bits points a side in `dims` dimensions, by the method
// of J. Skilling, AIP Conference Proceedings 707 (2004): undo each level's turn, then read off a Gray code.
std::uint64_t hilbert_distance(std::array<unsigned, 3> point, int dims, int bits) {
  std::uint64_t distance = 0;
  unsigned parity = 0;
  for (int bit = bits - 1; bit >= 0; --bit) {
    const unsigned finer = (1U << bit) - 1;
    for (int d = 0; d < dims; ++d) {
      const unsigned high = (point[d] >> bit) & 1U;
      const unsigned exchanged = high != 0 ? 0 : (point[0] ^ point[d]) & finer;
      point[0] ^= high != 0 ? finer : exchanged;
      point[d] ^= exchanged;
      parity ^= high;
      distance = (distance << 1U) | parity;
    }
  }
  return distance;
}

std::vector<int> curve_order(const BoxArray& boxes) {
  // A box's coordinate is the place of its low side among all low sides, so a regular grid has no gaps.
  std::vector<std::pair<int, std::vector<int>>> cut_axes;
  int bits = 0;
  for (int axis = 2; axis >= 0; --axis) {
    std::vector<int> sides;
    for (const Box& box : boxes) sides.push_back(box.lo()[axis]);
    std::sort(sides.begin(), sides.end());
    sides.erase(std::unique(sides.begin(), sides.end()), sides.end());
    if (sides.size() < 2) continue;
    bits = std::max(bits, static_cast<int>(std::bit_width(sides.size() - 1)));
    cut_axes.emplace_back(axis, std::move(sides));
  }
  const int dims = static_cast<int>(cut_axes.size());
  const int dropped = dims * bits > 64 ? bits - 64 / dims : 0;

  std::vector<std::pair<std::uint64_t, int>> keyed;
  for (int b = 0; b < boxes.size(); ++b) {
    std::array<unsigned, 3> point{};
    for (int d = 0; d < dims; ++d) {
      const auto& [axis, sides] = cut_axes[d];
      point[d] =
          (std::lower_bound(sides.begin(), sides.end(), boxes[b].lo()[axis]) - sides.begin()) >> dropped;
    }
    keyed.emplace_back(hilbert_distance(point, dims, bits - dropped), b);
  }
  std::sort(keyed.begin(), keyed.end());
  std::vector<int> order;
  order.reserve(keyed.size());
  for (const auto& entry : keyed) order.push_back(entry.second);
  return order;
}

std::vector<double> equal_weights(int nranks) {
  detail::require(nranks >= 1, "DistributionMapping: there must be one rank or more, not ", nranks);
  return std::vector(nranks, 1.0);
}

}  // namespace

DistributionMapping::DistributionMapping(const BoxArray& boxes, int nranks)
    : DistributionMapping(boxes, equal_weights(nranks)) {}

DistributionMapping::DistributionMapping(const BoxArray& boxes, const std::vector<double>& weights)
    : owners_(boxes.size()) {
  std::vector<int> ranks;
  for (int rank = 0; rank < static_cast<int>(weights.size()); ++rank) {
    detail::require(weights[rank] >= 0 && std::isfinite(weights[rank]), "DistributionMapping: rank ", rank,
                    " has a weight of ", weights[rank], "; it must be finite and not negative");
    if (weights[rank] > 0) ranks.push_back(rank);
  }
  detail::require(!ranks.empty(), "DistributionMapping: no rank has a weight above 0");
  std::fill(owners_.begin(), owners_.end(), ranks[0]);
  if (ranks.size() == 1) return;
  std::vector<double> weight_left(ranks.size() + 1);
  for (std::size_t n = ranks.size(); n-- > 0;) weight_left[n] = weight_left[n + 1] + weights[ranks[n]];
  const bool equal =
      std::all_of(ranks.begin(), ranks.end(), [&](int r) { return weights[r] == weights[ranks[0]]; });

  const std::vector<int> order = curve_order(boxes);
  std::int64_t cells_left = boxes.num_cells();
  int next = 0;
  for (std::size_t n = 0; n < ranks.size(); ++n) {
    // A rank takes boxes while that brings it nearer its share of what is left. Among equals it takes at
    // least one, and leaves each later rank one.
    const int later_ranks = static_cast<int>(ranks.size() - n) - 1;
    const double share = static_cast<double>(cells_left) * weights[ranks[n]] / weight_left[n];
    for (double load = 0; next < size(); owners_[order[next++]] = ranks[n]) {
      const std::int64_t cells = boxes[order[next]].num_points();
      const bool nearer = load + 0.5 * static_cast<double>(cells) <= share;
      if (!(equal ? load == 0 || (nearer && size() - next > later_ranks) : nearer)) break;
      load += static_cast<double>(cells);
      cells_left -= cells;
    }
  }
}

DistributionMapping::DistributionMapping(std::vector<int> owners) : owners_(std::move(owners)) {
  for (int b = 0; b < size(); ++b) {
    detail::require(owners_[b] >= 0, "DistributionMapping: box ", b, " is given to rank ", owners_[b]);
  }
}

std::vector<int> DistributionMapping::boxes_of(int rank) const {
  std::vector<int> boxes;
  for (int b = 0; b < size(); ++b) {
    if (owners_[b] == rank) boxes.push_back(b);
  }
  return boxes;
}

}  // namespace ashlar
