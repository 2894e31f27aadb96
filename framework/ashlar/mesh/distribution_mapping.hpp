// Which rank owns each box.
#pragma once

#include <vector>

#include "ashlar/mesh/box_array.hpp"

namespace ashlar {

class DistributionMapping {
 public:
  /// Gives each rank a stretch of a Hilbert curve through the boxes, with nearly equal numbers of cells.
  DistributionMapping(const BoxArray& boxes, int nranks);

  /// The same, with cells in proportion to each rank's weight. A rank of weight 0 gets none.
  DistributionMapping(const BoxArray& boxes, const std::vector<double>& weights);

  /// Gives box b to rank `owners[b]`.
  explicit DistributionMapping(std::vector<int> owners);

  int size() const { return static_cast<int>(owners_.size()); }
  int operator[](int box) const { return owners_[box]; }

  /// The boxes that `rank` owns, in rising order.
  std::vector<int> boxes_of(int rank) const;

  friend bool operator==(const DistributionMapping&, const DistributionMapping&) = default;

 private:
  std::vector<int> owners_;
};

}  // namespace ashlar
