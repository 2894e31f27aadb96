// What finite-volume steps need to know of their walls.
#pragma once

#include "ashlar/field/sites.hpp"
#include "ashlar/finite_volume/flux_wall_view.hpp"
#include "ashlar/kernel/work_table.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar::detail {

struct WallTraits {
  bool any = false;
  bool fixes_ghosts = false;
  bool vary_in_time = false;          ///< or may, as a custom one does
  std::string first_that_switches{};  ///< such as `the lo wall of x`, if any jumps in time
  FluxWallView view;                  ///< with no segments
};

WallTraits traits_of(const Walls& walls, int ncomp);

/// The ghosts that touch a wall, with their local box as the id. It is kept in the layout's cache.
const WorkTable& wall_ghost_table(const FieldShape& shape, const Geometry& geom);

/// Of those, the first in memory order for which `holds` is true. That is asked of many at once, and is true
/// if it is of any. Collective.
Site first_wall_ghost(const FieldShape& shape, const Geometry& geom,
                      const std::function<bool(const std::vector<Region>&)>& holds);

/// Such as `the lo wall of x, at (0, 0.5, 0.5)`.
std::string wall_of_ghost(const Geometry& geom, const IntVect& ghost);

}  // namespace ashlar::detail
