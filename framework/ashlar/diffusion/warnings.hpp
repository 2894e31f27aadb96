// What a grid or a long step may miss of a DiffusionProblem.
#pragma once

#include <string>
#include <vector>

#include "ashlar/diffusion/problem.hpp"
#include "ashlar/field/fab_array.hpp"

namespace ashlar {

/// A sentence for each expression of a source or a material that is too thin for the grid, judged by what it
/// is between the centres at time 0. Collective.
std::vector<std::string> thin_features(const DiffusionProblem& problem, const MultiFab& phi);

/// The names of the expressions that may jump at some time, as a pulse does.
std::vector<std::string> switches_in_time(const DiffusionProblem& problem);

}  // namespace ashlar
