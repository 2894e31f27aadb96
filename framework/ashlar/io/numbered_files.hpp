// The files PREFIX_00100.hdf and so on, one for each of some steps.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ashlar::detail {

std::string numbered_path(const std::string& prefix, std::int64_t step);

/// The step whose file, without its folder, is called `name`.
std::optional<std::int64_t> step_named(const std::string& prefix, const std::string& name);

/// The steps that have a file, in rising order.
std::vector<std::int64_t> steps_on_disk(const std::string& prefix);

/// Removes what a killed writer left: drafts, and the lock files that MPI-IO names after them.
void remove_drafts(const std::string& prefix);

}  // namespace ashlar::detail
