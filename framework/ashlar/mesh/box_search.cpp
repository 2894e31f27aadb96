#include "ashlar/mesh/box_search.hpp"

#include <bit>
#include <utility>

namespace ashlar::detail {

BoxSearch::BoxSearch(std::vector<Box> boxes)
    : boxes_(std::move(boxes)), first_(std::bit_ceil(2 * boxes_.size()), none), next_(boxes_.size()) {
  for (const Box& box : boxes_) {
    bounds_ = bounds_.empty() ? box : Box(min(bounds_.lo(), box.lo()), max(bounds_.hi(), box.hi()));
    bin_size_ = max(bin_size_, box.size());
  }
  for (int index = static_cast<int>(boxes_.size()); index-- > 0;)
    next_[index] = std::exchange(first_[slot_of(bin_of(boxes_[index].lo()))], index);
}

}  // namespace ashlar::detail
