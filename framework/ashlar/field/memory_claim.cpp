#include "ashlar/field/memory_claim.hpp"

#include <algorithm>

#include "ashlar/runtime/state.hpp"

namespace ashlar::detail {
namespace {

struct PointCounts {
  double on_node = 0;
  double on_rank = 0;
};

PointCounts count_points(const Layout& layout, const IntVect& margin) {
  const std::vector<int> sharers = state().host_memory->sharers_in(layout.comm());
  PointCounts counts;
  for (int b = 0; b < layout.boxes().size(); ++b) {
    if (!std::binary_search(sharers.begin(), sharers.end(), layout.owners()[b])) continue;
    const IntVect size = layout.boxes()[b].size();
    const double points =
        (1.0 * size[0] + margin[0]) * (1.0 * size[1] + margin[1]) * (1.0 * size[2] + margin[2]);
    counts.on_node += points;
    if (layout.owners()[b] == layout.comm().rank()) counts.on_rank += points;
  }
  return counts;
}

}  // namespace

MemoryClaim::MemoryClaim(const Layout& layout, const IntVect& margin, double bytes_a_point, Memory memory) {
  if (on_gpu()) return;  // A GPU refuses what it does not have.
  const PointCounts points = *Access::data(layout)->cache.get<PointCounts>(
      cache_key("node", margin), [&] { return std::make_shared<PointCounts>(count_points(layout, margin)); });
  bytes_ = bytes_a_point * points.on_node;
  touched_ = is_temporary(memory) ? 0 : bytes_a_point * points.on_rank;
  state().host_memory->claim(bytes_, touched_);
}

MemoryClaim::~MemoryClaim() {
  if (State* running = state_if_running()) running->host_memory->release(bytes_, touched_);
}

void require_room_for_field(const Comm& comm, const std::vector<double>& bytes) {
  if (on_gpu()) {
    allocate(static_cast<std::size_t>(bytes[comm.rank()]), Memory::field, "ashlar::field");
    return free_unused_memory();
  }
  HostMemory& memory = *state().host_memory;
  double on_node = 0;
  for (const int rank : memory.sharers_in(comm)) on_node += bytes[rank];
  memory.require_room(on_node);
}

}  // namespace ashlar::detail
