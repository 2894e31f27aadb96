// Mends the coarse cells that refluxing has left not admissible, and keeps every total.
#pragma once

#include "ashlar/finite_volume/law_kernels.hpp"

namespace ashlar::detail {

/// `levels` are the one that has such cells and those above it, whose means it holds. Everything round each
/// such cell is drawn towards its own mean, by little more than is needed. It leaves a cell alone if no mean
/// within 8 cells is admissible. Collective.
void redistribute(const std::vector<MultiFab*>& levels, const IntVect& ratio, const LawKernels& kernels,
                  const FluxPass& pass);

}  // namespace ashlar::detail
