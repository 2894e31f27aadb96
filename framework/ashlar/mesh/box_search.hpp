// Finds the boxes that meet a region, in a time that does not grow with the number of others.
#pragma once

#include <cstdint>
#include <vector>

#include "ashlar/index/box_pieces.hpp"

namespace ashlar::detail {

/// Each box is listed in every bin that it meets, and a bin is about as large as the mean box. The bins share
/// a hash table, so empty space costs nothing.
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
    const Box bins = bins_of(cells);
    const int count = static_cast<int>(boxes_.size());
    if (points_in(bins) >= count) {
      for (int index = 0; index < count; ++index) {
        if (!intersect(boxes_[index], cells).empty()) visit(index);
      }
      return;
    }
    // A box is visited from the bin that holds its first cell in the region.
    for_each_point(bins, [&](const IntVect& bin) {
      const std::size_t slot = slot_of(bin);
      for (int place = starts_[slot]; place < starts_[slot + 1]; ++place) {
        const Box shared = intersect(boxes_[listed_[place]], cells);
        if (!shared.empty() && bin_of(shared.lo()) == bin) visit(listed_[place]);
      }
    });
  }

 private:
  static double points_in(const Box& box) { return 1.0 * box.size()[0] * box.size()[1] * box.size()[2]; }

  IntVect bin_of(const IntVect& cell) const {
    return {cell[0] >> bin_bits_[0], cell[1] >> bin_bits_[1], cell[2] >> bin_bits_[2]};
  }
  Box bins_of(const Box& cells) const { return {bin_of(cells.lo()), bin_of(cells.hi())}; }

  // Neighbours along x have neighbouring slots.
  std::size_t slot_of(const IntVect& bin) const {
    const auto bits = [&](int axis) { return static_cast<std::uint32_t>(bin[axis]); };
    const std::uint64_t row = (bits(1) * 0x9e3779b97f4a7c15U + bits(2) * 0xc2b2ae3d27d4eb4fU) >> 32U;
    return (row + bits(0)) & (starts_.size() - 2);
  }

  std::size_t choose_bins();

  std::vector<Box> boxes_;
  Box bounds_;
  IntVect bin_bits_;         // a bin is 2 to this power long
  std::vector<int> starts_;  // of each slot's list, and the end of the last
  std::vector<int> listed_;  // no box is twice in one list
};

}  // namespace ashlar::detail
