// Cuts boxes into the items of a stencil's pass.
#pragma once

#include <vector>

#include "ashlar/stencil/pass.hpp"

namespace ashlar::detail {

/// Items for CPU threads, in an order that gives equal runs of them equal work.
std::vector<WorkItem> host_items(const std::vector<Region>& regions, const StencilShape& shape, int steps,
                                 int threads);

/// Items for GPU teams that take several steps. `inside` is as in Pass.
std::vector<WorkItem> march_items(const std::vector<Region>& regions, const StencilShape& shape, int steps,
                                  const Box& inside);

}  // namespace ashlar::detail
