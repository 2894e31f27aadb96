// What a user should be told of a DiffusionProblem before it is solved.
#pragma once

#include <string>
#include <vector>

#include "ashlar/diffusion/problem.hpp"
#include "ashlar/field/fab_array.hpp"

namespace ashlar {

/// A sentence for each expression that may not be solved as it was meant: a source, a flux or a material that
/// is too thin for the grid at time 0, a peak of capacity that is too narrow, or radiation to what looks like
/// Celsius. With `refines`, the grid is level 0 of several. Collective.
std::vector<std::string> diffusion_warnings(const DiffusionProblem& problem, const MultiFab& phi,
                                            bool refines = false);

/// The names of the expressions that may jump at some time, as a pulse does.
std::vector<std::string> switches_in_time(const DiffusionProblem& problem);

}  // namespace ashlar
