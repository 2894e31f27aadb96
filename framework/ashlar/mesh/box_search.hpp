// Finds the boxes that meet a region, in a time that does not grow with the number of others.
#pragma once

#include <cstdint>
#include <vector>

#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {

/// Boxes are sorted into bins by their low corner, and no box is longer than a bin. The bins share a hash
/// table, so empty space costs nothing.
class BoxSearch {
 public:
  explicit BoxSearch(std::vector<Box> boxes);

  const std::vector<Box>& boxes() const { return boxes_; }
  const Box& bounds() const { return bounds_; }

  /// Calls `visit(index)` for each box that shares a point with `region` once given its centring.
  template <class Visit>
  void for_each_meeting(const Box& region, const Visit& visit) const {
    const Box cells = intersect(bounds_, Box(region.lo() - region.type().nodal(), region.hi()));
    if (region.empty() || cells.empty()) return;
    const auto meets = [&](int index) { return !intersect(boxes_[index], cells).empty(); };
    const Box bins(bin_of(max(cells.lo() - bin_size_ + 1, bounds_.lo())), bin_of(cells.hi()));
    const int count = static_cast<int>(boxes_.size());
    if (1.0 * bins.size()[0] * bins.size()[1] * bins.size()[2] >= count) {
      for (int index = 0; index < count; ++index) {
        if (meets(index)) visit(index);
      }
      return;
    }
    for_each_point(bins, [&](const IntVect& bin) {
      for (int index = first_[slot_of(bin)]; index != none; index = next_[index]) {
        if (meets(index) && bin_of(boxes_[index].lo()) == bin) visit(index);
      }
    });
  }

 private:
  static constexpr int none = -1;

  IntVect bin_of(const IntVect& cell) const { return coarsen(cell, bin_size_); }

  // Neighbours along x have neighbouring slots.
  std::size_t slot_of(const IntVect& bin) const {
    const auto bits = [&](int axis) { return static_cast<std::uint32_t>(bin[axis]); };
    const std::uint64_t row = (bits(1) * 0x9e3779b97f4a7c15U + bits(2) * 0xc2b2ae3d27d4eb4fU) >> 32U;
    return (row + bits(0)) & (first_.size() - 1);
  }

  std::vector<Box> boxes_;
  Box bounds_;
  IntVect bin_size_ = 1;
  std::vector<int> first_;  // of each slot's boxes
  std::vector<int> next_;   // in the same slot
};

}  // namespace ashlar::detail
