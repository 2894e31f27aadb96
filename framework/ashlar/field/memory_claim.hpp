// Refuses a field that its node has no room for, before any rank touches a page of it.
#pragma once

#include <vector>

#include "ashlar/field/layout.hpp"
#include "ashlar/runtime/buffer.hpp"

namespace ashlar::detail {

/// Counts, while it lives, a field's boxes on all the ranks that share this one's memory. Each rank works
/// that out from the layout, so there is no communication.
class MemoryClaim {
 public:
  /// Each box has `margin` more points than cells along each axis.
  MemoryClaim(const Layout& layout, const IntVect& margin, double bytes_a_point, Memory memory);
  ~MemoryClaim();
  MemoryClaim(const MemoryClaim&) = delete;
  MemoryClaim& operator=(const MemoryClaim&) = delete;

 private:
  double bytes_ = 0;
  double touched_ = 0;  // this rank's part, unless it is scratch, which is not touched at once
};

/// The error that a field would meet if it took `bytes[r]` on each rank r of `comm`. It needs no layout, and
/// no communication.
void require_room_for_field(const Comm& comm, const std::vector<double>& bytes);

}  // namespace ashlar::detail
