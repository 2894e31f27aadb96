// Sends each rank its own part of a list.
#pragma once

#include <vector>

#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// Given how many rows this rank has for each rank, how many each has for this one. Collective.
std::vector<int> counts_to_receive(const Comm& comm, const std::vector<int>& to_send);

/// Both lists are in the host's memory, rank by rank, and have fewer than 2^31 rows. Collective.
void all_to_all(const Comm& comm, std::size_t row_bytes, const void* outgoing,
                const std::vector<int>& to_send, void* incoming, const std::vector<int>& to_receive);

}  // namespace ashlar::detail
