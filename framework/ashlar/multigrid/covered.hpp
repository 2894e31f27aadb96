// Gives the cells or faces under a finer level the means of that level's.
#pragma once

#include "ashlar/amr/level_link.hpp"
#include "ashlar/multigrid/matrix.hpp"

namespace ashlar::detail::multigrid {

/// Each mean is multiplied by `factors` of its index along the axis of the faces. Those on the fine level's
/// edge count as covered. Collective.
template <class T>
void set_covered(FabArray<T>& coarse, const FabArray<T>& fine, const LevelPair& levels,
                 const FaceValues<double>& factors);

/// Sets the covered cells to 0, whatever they held.
void clear_covered(MultiFab& coarse, const LevelPair& levels);

inline FaceValues<double> everywhere(double factor) { return {0, 0, factor, factor, factor, factor}; }

}  // namespace ashlar::detail::multigrid
