// Brings the user's A to the control volumes of a staggered grid, and B to the links between them.
#pragma once

#include <array>
#include <optional>

#include "ashlar/multigrid/multigrid.hpp"
#include "ashlar/multigrid/staggered_grid.hpp"

namespace ashlar::detail::staggered {

/// An operator on a PointGrid, before any wall's condition. It has all of its fields, or if A and B are 1 and
/// every unknown has a whole control volume, none.
struct Coefficients {
  double a = 0;
  double b = 0;
  std::optional<MultiFab> sinks;                 ///< a A times the volume
  std::array<std::optional<MultiFab>, 3> links;  ///< B times the area, also on walls; none on a flat axis
};

/// An Error if a coefficient is negative, or on the wrong points. With `store` it has fields in any case.
Coefficients coefficients_on(const PointGrid& grid, const EllipticOperator& op, bool store);

}  // namespace ashlar::detail::staggered
