// The Geometry and Layout that an app's inputs ask for.
#pragma once

#include "ashlar/field/layout.hpp"
#include "ashlar/inputs/inputs.hpp"
#include "ashlar/mesh/geometry.hpp"
#include "ashlar/runtime/runtime.hpp"

namespace ashlar::detail {

Geometry read_geometry(const Inputs& inputs);

/// It also sets each rank's place. Collective.
Layout read_layout(const Inputs& inputs, const Box& domain, Runtime& runtime);

}  // namespace ashlar::detail
