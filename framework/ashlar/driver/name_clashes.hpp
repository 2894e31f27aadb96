// Keeps a run's outputs apart from each other and from its inputs.
#pragma once

#include <optional>

#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

/// An InputError if a file that the run reads or writes has a name that another of its outputs takes, however
/// the two are spelled. Not collective.
void refuse_name_clashes(const Inputs& inputs, const std::string& checkpoint_prefix,
                         const std::optional<std::string>& plot_prefix,
                         const std::optional<std::string>& history_path);

}  // namespace ashlar::detail
