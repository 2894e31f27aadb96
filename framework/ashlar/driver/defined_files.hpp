// Joins the `define` section to its files.
#pragma once

#include <set>

#include "ashlar/inputs/inputs.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// `inputs`, with values that know the defined names. Collective.
Inputs with_definitions(Inputs inputs, const Comm& comm);

/// A line `NAME CHECKSUM` for each array or table that comes from a file. The ranks share the reading.
std::string checksums_of_files(const Inputs& inputs, const Comm& comm);

/// The names that are in both lists, with different checksums.
std::set<std::string> changed_files(const std::string& old_checksums, const std::string& checksums);

}  // namespace ashlar::detail
