// Gives covered cells the mean of the cells over them.
#pragma once

#include "ashlar/amr/amr_mesh.hpp"
#include "ashlar/amr/level_link.hpp"

namespace ashlar {

/// From `fine`, on `level`, to `coarse`, on the one below. They may be on faces, edges or nodes too, and
/// those on the fine level's edge then count as covered. Collective.
void average_down(const AmrMesh& mesh, int level, const MultiFab& fine, MultiFab& coarse);

/// From the finest level to level 0.
void average_down(const AmrMesh& mesh, std::vector<MultiFab>& levels);

namespace detail {

void average_down(const MultiFab& fine, MultiFab& coarse, const Geometry& coarse_geom, const IntVect& ratio);

}  // namespace detail
}  // namespace ashlar
