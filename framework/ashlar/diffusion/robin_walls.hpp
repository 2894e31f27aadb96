// A DiffusionProblem's walls in the form that fills and stencils take.
#pragma once

#include <optional>

#include "ashlar/diffusion/problem.hpp"
#include "ashlar/field/layout.hpp"

namespace ashlar {

/// The problem's walls, with each `heat_transfer` turned into the Robin condition that lets in the same heat,
/// if the wall's face has its cell's conductivity. There is none where a wall radiates, its h or its extent
/// varies in time, or the conductivity beside it follows phi or is anywhere 0. Collective.
std::optional<Walls> robin_walls(const DiffusionProblem& problem, const Layout& layout);

}  // namespace ashlar
