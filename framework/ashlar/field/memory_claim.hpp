// Refuses a field that its node has no room for, before any rank touches a page of it.
#pragma once

#include "ashlar/field/layout.hpp"

namespace ashlar::detail {

/// Counts, while it lives, a field's boxes on all the ranks that share this one's memory. Each rank works
/// that out from the layout, so there is no communication.
class MemoryClaim {
 public:
  /// Each box has `margin` more points than cells along each axis.
  MemoryClaim(const Layout& layout, const IntVect& margin, double bytes_a_point);
  ~MemoryClaim();
  MemoryClaim(const MemoryClaim&) = delete;
  MemoryClaim& operator=(const MemoryClaim&) = delete;

 private:
  double bytes_ = 0;
};

}  // namespace ashlar::detail
