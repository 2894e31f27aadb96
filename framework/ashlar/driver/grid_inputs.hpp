// The Geometry and Layout that an app's inputs ask for.
#pragma once

#include "ashlar/field/layout.hpp"
#include "ashlar/inputs/inputs.hpp"
#include "ashlar/mesh/geometry.hpp"
#include "ashlar/runtime/runtime.hpp"

namespace ashlar::detail {

Geometry read_geometry(const Inputs& inputs, const std::array<bool, 3>& periodic);

/// Sets each rank's place, and returns each one's weight. Collective.
std::vector<double> place_ranks(const Inputs& inputs, Runtime& runtime);

/// Collective.
Layout read_layout(const Inputs& inputs, const Box& domain, const std::vector<double>& weights,
                   const Comm& comm);

}  // namespace ashlar::detail
