#include "ashlar/mesh/box_search.hpp"

#include <bit>
#include <numeric>
#include <utility>

namespace ashlar::detail {

// Bins grow until the lists are short, as they must if a few boxes dwarf the rest. Returns their total
// length.
std::size_t BoxSearch::choose_bins() {
  constexpr double most_a_box = 8;
  const auto count = static_cast<std::int64_t>(boxes_.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::int64_t lengths = 0;
    for (const Box& box : boxes_) lengths += box.size()[axis];
    bin_bits_[axis] = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(lengths / count - 1)));
  }
  for (;; bin_bits_ = min(bin_bits_ + 1, 31)) {
    double entries = 0;
    for (const Box& box : boxes_) entries += points_in(bins_of(box));
    if (entries <= most_a_box * static_cast<double>(count)) return static_cast<std::size_t>(entries);
  }
}

BoxSearch::BoxSearch(std::vector<Box> boxes) : boxes_(std::move(boxes)) {
  if (boxes_.empty()) return;
  for (const Box& box : boxes_)
    bounds_ = bounds_.empty() ? box : Box(min(bounds_.lo(), box.lo()), max(bounds_.hi(), box.hi()));
  starts_.resize(std::bit_ceil(choose_bins()) + 1);
  const auto for_each_entry = [&](const auto& visit) {
    std::vector<int> last_in(starts_.size(), -1);
    for (int index = static_cast<int>(boxes_.size()); index-- > 0;) {
      for_each_point(bins_of(boxes_[index]), [&](const IntVect& bin) {
        if (const std::size_t slot = slot_of(bin); std::exchange(last_in[slot], index) != index)
          visit(slot, index);
      });
    }
  };
  for_each_entry([&](std::size_t slot, int /*index*/) { ++starts_[slot]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  listed_.resize(starts_.back());
  for_each_entry([&](std::size_t slot, int index) { listed_[--starts_[slot]] = index; });
}

}  // namespace ashlar::detail
