// The files PREFIX_00100.hdf and so on, one for each of some steps.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ashlar::detail {

std::string numbered_path(const std::string& prefix, std::int64_t step);

/// ParaView's list of the files.
std::string series_path(const std::string& prefix);

/// The step whose file, without its folder, is called `name`.
std::optional<std::int64_t> step_named(const std::string& prefix, const std::string& name);

/// The steps that have a file, in rising order.
std::vector<std::int64_t> steps_on_disk(const std::string& prefix);

/// Whether `name`, without its folder, is a draft of one of the files or of their series, or one of the lock
/// files that MPI-IO names after a draft.
bool is_draft_name(const std::string& prefix, const std::string& name);

/// Removes those, which a killed writer left.
void remove_drafts(const std::string& prefix);

}  // namespace ashlar::detail
