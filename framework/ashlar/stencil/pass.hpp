// One pass of a stencil through memory, as its CPU and GPU loops are told of it.
#pragma once

#include "ashlar/kernel/array4.hpp"
#include "ashlar/kernel/work_table.hpp"
#include "ashlar/stencil/neighbourhood.hpp"
#include "ashlar/walls/ghost_rule.hpp"

namespace ashlar::detail {

inline constexpr int max_host_steps = 8;
inline constexpr int max_gpu_steps = 4;

struct StencilShape {
  int radius;
  int ncomp;
  int ncoef;
};

/// Takes each item of `work` forward by `steps` steps. An item reads `steps` radii round itself from `from`,
/// and works out again the steps in between for cells that belong to its neighbours, so items are
/// independent.
struct Pass {
  TableWork work;
  const Array4<double>* from;
  const Array4<double>* to;
  const Array4<double>* coefficients;  ///< null if there are none
  const WallSegment* walls;            ///< likewise
  IntVect varies;                      ///< 0 on flat axes, 1 on the others
  Box inside;                          ///< the cells that are not beyond a wall
  int steps;
  const WallWeights* uniform_walls = nullptr;  ///< `WallPlan::uniform_weights`, on the host, if it has any
  bool streams = false;                        ///< whether a CPU should write the result past its caches

  KOKKOS_FORCEINLINE_FUNCTION Strides strides(const Array4<double>& array) const {
    return {varies[0], varies[1] * array.stride(1), varies[2] * array.stride(2), array.stride(3)};
  }
};

}  // namespace ashlar::detail
