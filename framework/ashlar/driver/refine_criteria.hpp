// `amr.refine`: where the inputs ask for finer cells.
#pragma once

#include "ashlar/amr/refinement.hpp"
#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

/// `refine` is absent, one criterion, or a list. `names` are the state's components.
std::vector<Tagger> read_criteria(const InputValue& refine, const std::vector<std::string>& names);

}  // namespace ashlar::detail
