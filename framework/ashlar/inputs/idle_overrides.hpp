// Finds overrides such as `define.d=1` for `define.D=1`, which no list of keys can catch.
#pragma once

#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

/// A warning for each name that only the command line defines, and that no other value mentions.
std::vector<std::string> idle_overrides(const Inputs& inputs);

}  // namespace ashlar::detail
