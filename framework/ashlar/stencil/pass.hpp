// One pass of a stencil through memory, as its CPU and GPU loops are told of it.
#pragma once

#include "ashlar/kernel/array4.hpp"
#include "ashlar/kernel/work_table.hpp"
#include "ashlar/stencil/ghost_targets.hpp"
#include "ashlar/stencil/neighbourhood.hpp"
#include "ashlar/walls/ghost_rule.hpp"

namespace ashlar::detail {

inline constexpr int max_host_steps = 8;
inline constexpr int max_gpu_steps = 4;

struct StencilShape {
  int radius;
  int ncomp;
  int ncoef;
  int nface;

  /// The doubles that a cell has beside the field's.
  constexpr int coefficients() const { return ncoef + 3 * nface; }

  /// Whether a cell is one double, with neighbours one cell away.
  constexpr bool is_light() const { return radius * ncomp + coefficients() == 1; }
};

/// Finds the cell of the domain that a ghost stands for: the periodic image, or the nearest inside a wall.
struct CellMap {
  Box domain;
  IntVect is_periodic;

  KOKKOS_FORCEINLINE_FUNCTION int along(int axis, int index) const {
    const int lo = domain.lo()[axis];
    const int hi = domain.hi()[axis];
    if (index >= lo && index <= hi) return index;
    if (is_periodic[axis] == 0) return index < lo ? lo : hi;
    return index - floor_div(index - lo, hi - lo + 1) * (hi - lo + 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION IntVect operator()(const IntVect& index) const {
    return {along(0, index[0]), along(1, index[1]), along(2, index[2])};
  }
};

/// Takes each item of `work` forward by `steps` steps. An item reads `steps` radii round itself from `from`,
/// and works out again the steps in between for cells that belong to its neighbours, so items are
/// independent.
struct Pass {
  TableWork work;
  const Array4<double>* from = nullptr;
  const Array4<double>* to = nullptr;
  const Array4<double>* coefficients = nullptr;  ///< `from` stands in for any of these that there are not
  const Array4<double>* faces[3] = {};
  IntVect varies;  ///< 0 on flat axes, 1 on the others
  Box inside;      ///< the cells that are not beyond a wall
  CellMap cells;
  int steps = 1;
  double times[max_host_steps] = {};              ///< at the start of each step
  const WallSegment* walls[max_host_steps] = {};  ///< at those times; null for single steps, or no walls
  const WallWeights* uniform_walls = nullptr;     ///< on the host: each step's `WallPlan::uniform_weights`
  int items_at_varying_walls = 0;  ///< on a GPU: the first so many, which those do not describe
  GhostTargets ghost_targets{};    ///< for a GPU's single step to copy its result to
  bool streams = false;            ///< whether a CPU should write the result past its caches

  KOKKOS_FORCEINLINE_FUNCTION Strides strides(const Array4<double>& array) const {
    return {varies[0], varies[1] * array.stride(1), varies[2] * array.stride(2), array.stride(3)};
  }

  /// Of `faces[axis]`.
  KOKKOS_FORCEINLINE_FUNCTION FacesAcross face_pair(const Array4<double>& array, int axis,
                                                    const IntVect& cell) const {
    return {&array(cell), varies[axis] * array.stride(axis), varies[axis] * array.stride(3),
            varies[axis] == 0};
  }
};

}  // namespace ashlar::detail
