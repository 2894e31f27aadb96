// Looks between the stages of a long step for a load that comes and goes unseen.
#pragma once

#include <array>
#include <optional>

#include "ashlar/diffusion/composite_conduction.hpp"

namespace ashlar::detail::diffusion {

/// The first time at which the heat a second from the source, or through a wall, is far outside what it is at
/// the three `stages`, for a fixed phi. Samples are a hundredth of the time apart, or of the step if that is
/// longer. It leaves `conduction` at some time within the step. Collective.
std::optional<double> first_unseen_load(CompositeConduction& conduction, const CompositeField& phi,
                                        const std::array<double, 3>& stages);

}  // namespace ashlar::detail::diffusion
