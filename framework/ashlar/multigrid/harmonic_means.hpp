// The conductivity on faces, from that of the cells on each side.
#pragma once

#include "ashlar/amr/amr_mesh.hpp"
#include "ashlar/amr/level_link.hpp"

namespace ashlar {

/// B for a CompositeOperator, by axis and then level, from component 0 of `cells`, which need no ghosts. The
/// two half cells conduct in series, at a level's edge too, so layers of any materials are exact. A wall
/// takes its cell's value. Collective.
std::array<std::vector<MultiFab>, 3> harmonic_means(const AmrMesh& mesh, const std::vector<MultiFab>& cells);

namespace detail {

/// Added to a sum of two conductivities, so that the mean of zeros is 0, not NaN. Its square is normal.
inline constexpr double zero_guard = 0x1p-500;

KOKKOS_FORCEINLINE_FUNCTION double harmonic_mean(double below, double above) {
  return 2 * (below * above) / (below + above + zero_guard);
}

/// Of half a fine cell and half a coarse one that is `ratio` times as long, in series.
KOKKOS_FORCEINLINE_FUNCTION double edge_mean(double fine, double coarse, int ratio) {
  return (1 + ratio) * (fine * coarse) / (coarse + ratio * fine + zero_guard);
}

/// From component `comp` of `cells`, whose ghosts are filled.
void set_harmonic_means(MultiFab& faces, const MultiFab& cells, int comp);

/// The same for the faces on the edge of a fine level.
void set_edge_means(MultiFab& faces, const MultiFab& cells, const MultiFab& coarse_cells, int comp,
                    const LevelPair& levels);

}  // namespace detail
}  // namespace ashlar
