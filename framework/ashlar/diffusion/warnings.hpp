// What a user should be told of a DiffusionProblem before it is solved.
#pragma once

#include <string>
#include <vector>

#include "ashlar/amr/field_level.hpp"
#include "ashlar/diffusion/problem.hpp"

namespace ashlar {

/// A sentence for each expression that may not be solved as it was meant: a source, a flux or a material that
/// is too thin for the grid at time 0, a peak of capacity that is too narrow, or radiation to what looks like
/// Celsius. Collective.
std::vector<std::string> diffusion_warnings(const DiffusionProblem& problem, const MultiFab& phi);

/// The same for the finest cells at each place.
std::vector<std::string> diffusion_warnings(const DiffusionProblem& problem,
                                            const std::vector<FieldLevel>& phi);

/// The names of the expressions that may jump at some time, as a pulse does.
std::vector<std::string> switches_in_time(const DiffusionProblem& problem);

}  // namespace ashlar
