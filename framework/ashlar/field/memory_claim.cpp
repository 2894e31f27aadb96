#include "ashlar/field/memory_claim.hpp"

#include <algorithm>

#include "ashlar/runtime/state.hpp"

namespace ashlar::detail {

MemoryClaim::MemoryClaim(const Layout& layout, const IntVect& margin, double bytes_a_point) {
  if (on_gpu()) return;  // A GPU refuses what it does not have.
  HostMemory& memory = *state().host_memory;
  const auto count_points = [&] {
    const std::vector<int> sharers = memory.sharers_in(layout.comm());
    double points = 0;
    for (int b = 0; b < layout.boxes().size(); ++b) {
      const IntVect size = layout.boxes()[b].size();
      if (std::binary_search(sharers.begin(), sharers.end(), layout.owners()[b]))
        points += (1.0 * size[0] + margin[0]) * (1.0 * size[1] + margin[1]) * (1.0 * size[2] + margin[2]);
    }
    return std::make_shared<double>(points);
  };
  bytes_ = bytes_a_point * *Access::data(layout)->cache.get<double>(cache_key("node", margin), count_points);
  memory.claim(bytes_);
}

MemoryClaim::~MemoryClaim() {
  if (State* running = state_if_running()) running->host_memory->release(bytes_);
}

}  // namespace ashlar::detail
