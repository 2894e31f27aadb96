// Numbers the children of particles, in an order that does not depend on where the parents are.
#pragma once

#include <cstdint>
#include <vector>

#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// `ids` has the parent of each of this rank's children, with siblings together. They become the children's
/// own: all ranks' `total` are consecutive from `first_id`, in the order of a hash of the parents' ids.
/// Collective.
void number_children(const Comm& comm, std::vector<std::int64_t>& ids, std::int64_t first_id,
                     std::int64_t total);

}  // namespace ashlar::detail
