// Cuts boxes into the items of a stencil's pass.
#pragma once

#include <vector>

#include "ashlar/stencil/march_shape.hpp"

namespace ashlar::detail {

/// No item for a CPU thread is longer than this along x.
inline constexpr int max_item_length = 1024;

/// Items for CPU threads, in an order that gives equal runs of them equal work.
std::vector<WorkItem> host_items(const std::vector<Region>& regions, const StencilShape& shape, int steps,
                                 int threads);

/// The items of one launch of a pass.
struct PassItems {
  WorkTable table;
  int at_varying_walls = 0;  ///< as in Pass
};

/// Items for GPU teams that take several steps. `inside` is as in Pass, and `varying_sides` as in WallPlan.
PassItems march_items(const std::vector<Region>& regions, const MarchShape& shape, const Box& inside,
                      unsigned varying_sides);

}  // namespace ashlar::detail
