// What a finite-volume kernel can ask of the walls.
#pragma once

#include "ashlar/index/box.hpp"
#include "ashlar/kernel/launch.hpp"
#include "ashlar/walls/ghost_rule.hpp"

namespace ashlar::detail {

/// Nothing crosses a solid wall only if Hancock's half step leaves each ghost the mirror image of the cell
/// inside. Cells are in or beside the local box that is named.
struct FluxWallView {
  Box inside;      ///< the cells that are not beyond a wall
  Box open_faces;  ///< along each axis, all but the walls that set a value
  Box unsplit;     ///< the cells that neither touch nor lie beyond a wall that is split or fixed
  IntVect varies;  ///< 0 on flat axes
  int ncomp = 0;
  int split_comp[3][2] = {{-1, -1}, {-1, -1}, {-1, -1}};  ///< a component for which that side is such a wall
  const WallSegment* segments = nullptr;

  /// 1 if the source may change the states on this face, and otherwise 0: a ghost's source is no mirror
  /// image.
  KOKKOS_FORCEINLINE_FUNCTION double openness(int axis, int face) const {
    return face >= open_faces.lo()[axis] && face <= open_faces.hi()[axis] ? 1 : 0;
  }

  /// Whether `index` is a ghost of a `Wall::fixed`.
  KOKKOS_FORCEINLINE_FUNCTION bool is_fixed(int local_box, const IntVect& index) const {
    bool found = false;
    ASHLAR_DETAIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (index[axis] < inside.lo()[axis]) found = order_at(local_box, axis, 0, index) == fixed_order;
      if (index[axis] > inside.hi()[axis]) found = order_at(local_box, axis, 1, index) == fixed_order;
    }
    return found;
  }

  /// Whether the half step must leave a cell constant. A fixed ghost is already at the middle of the step.
  /// Where a wall that mirrors meets another kind, a ghost's slope along it is no mirror image, so there the
  /// ghost and the cell inside both go without.
  KOKKOS_FORCEINLINE_FUNCTION bool is_constant(int local_box, const IntVect& index) const {
    if (unsplit.contains(index)) return false;
    const IntVect cell = nearest_inside(index);
    bool touches_fixed = false;
    bool touches_mirror = false;
    bool at_junction = false;
    ASHLAR_DETAIL_UNROLL
    for (int wall = 0; wall < 6; ++wall) {
      const int axis = wall / 2;
      const int side = wall % 2;
      if (cell[axis] != (side == 0 ? inside.lo() : inside.hi())[axis]) continue;
      const double order = order_at(local_box, axis, side, cell);
      touches_fixed = touches_fixed || order == fixed_order;
      if (order != mirror_order || openness(axis, cell[axis] + side) != 0) continue;
      touches_mirror = true;
      ASHLAR_DETAIL_NO_UNROLL
      for (int n = 0; n < 6; ++n) {
        const IntVect next = cell + IntVect::unit(n / 2) * varies * (n % 2 == 0 ? -1 : 1);
        at_junction = at_junction || order_at(local_box, axis, side, nearest_inside(next)) != mirror_order;
      }
    }
    return at_junction || (touches_fixed && touches_mirror) || is_fixed(local_box, index);
  }

  KOKKOS_FORCEINLINE_FUNCTION IntVect nearest_inside(const IntVect& index) const {
    return max(inside.lo(), min(index, inside.hi()));
  }

 private:
  static constexpr int mirror_order = -1;

  KOKKOS_FORCEINLINE_FUNCTION double order_at(int local_box, int axis, int side, const IntVect& index) const {
    const int comp = split_comp[axis][side];
    return comp < 0 ? mirror_order
                    : segments[wall_segment_index(local_box, comp, ncomp, axis, side)].order_at(index);
  }
};

}  // namespace ashlar::detail
