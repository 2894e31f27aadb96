// Gives the points under a finer level, of any centring, the means of that level's.
#pragma once

#include "ashlar/amr/level_link.hpp"
#include "ashlar/amr/means.hpp"
#include "ashlar/field/fused.hpp"

namespace ashlar::detail {

template <class Factor>
struct ScaledMean {
  IntVect ratio;
  IntVect to_last;  // from the first child
  Factor factor;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<T>& coarse,
                                              const Array4<const T>& fine) const {
    const IntVect first = IntVect(i, j, k) * ratio;
    for (int n = 0; n < coarse.ncomp(); ++n)
      coarse(i, j, k, n) =
          static_cast<T>(factor(IntVect(i, j, k)) * mean_of(fine, Box(first, first + to_last), n));
  }
};

/// For the first `ncomp` components, and times `factor(coarse index)`. Points on the fine level's edge count
/// as covered. Collective.
template <class T, class Factor>
void set_covered_points(FabArray<T>& coarse, const FabArray<T>& fine, const LevelPair& levels, int ncomp,
                        const Factor& factor) {
  auto means = FabArray<T>::scratch(coarsen(fine.layout(), levels.ratio), ncomp, 0, fine.type());
  ParallelFor(std::tie(means, fine),
              ScaledMean<Factor>{levels.ratio, (levels.ratio - 1) * (1 - fine.type().nodal()), factor},
              "ashlar::covered_points");
  coarse.copy_from(means, {.src_comps = Components::range(0, ncomp), .periodicity = levels.geom});
}

}  // namespace ashlar::detail
