// The conditions that a time derivative inherits from its quantity, for probes beside a wall.
#pragma once

#include "ashlar/walls/walls.hpp"

namespace ashlar {

/// `walls`, in which component `comp` has the conditions of the time derivative of component `of`. On a side
/// whose condition is custom or changes with time, it is extrapolated linearly.
[[nodiscard]] Walls with_time_derivative(Walls walls, int of, int comp);

}  // namespace ashlar
