// Compares what a formula is at the cells' centres with what it is between them, at time 0.
#pragma once

#include "ashlar/amr/composite.hpp"
#include "ashlar/expression/formula.hpp"

namespace ashlar::detail::diffusion {

/// The cells of one level that `cover` leaves.
struct SampledCells {
  const MultiFab& phi;
  Geometry geom;
  Cover cover;
};

/// These take expressions, whose variable is phi, and the levels from 0 up. They are collective. This is the
/// share of a load's integral that the centres see.
double share_at_centres(const Formula& load, const std::vector<SampledCells>& levels);

/// Whether a load is much greater just outside the grid than anywhere in it, as the tail of a beam is.
bool lies_outside(const Formula& load, const std::vector<SampledCells>& levels);

/// Whether the centres miss one of a material's values, or misjudge how much of it there is.
bool has_a_thin_part(const Formula& material, const std::vector<SampledCells>& levels);

}  // namespace ashlar::detail::diffusion
