// Compares two plotfiles.
#pragma once

#include <string>

#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// Whether both can be read, and have the same grid, step, time, names and values to the bit, on whatever
/// boxes. Collective: the ranks share the reading, and compare checksums.
bool same_plot(const std::string& a, const std::string& b, const Comm& comm);

}  // namespace ashlar::detail
