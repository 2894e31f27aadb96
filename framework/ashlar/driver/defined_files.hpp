// Joins the `define` section to its files.
#pragma once

#include <set>

#include "ashlar/inputs/inputs.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// `inputs`, with values that know the defined names. Collective.
Inputs with_definitions(Inputs inputs, const Comm& comm);

/// Where a `file` that the section names is.
std::string path_of_defined_file(const Inputs& inputs, const std::string& file);

/// The banner's line, with the shape of each array. Empty if there are none.
std::string describe_arrays(const Inputs& inputs);

/// An InputError if any element of an array is not finite. The ranks share the reading of those that may have
/// one and have not been read whole.
void require_finite_arrays(const Inputs& inputs, const Comm& comm);

/// A line `NAME CHECKSUM` for each array or table that comes from a file. The ranks share the reading.
std::string checksums_of_files(const Inputs& inputs, const Comm& comm);

/// The names that are in both lists, with different checksums.
std::set<std::string> changed_files(const std::string& old_checksums, const std::string& checksums);

}  // namespace ashlar::detail
