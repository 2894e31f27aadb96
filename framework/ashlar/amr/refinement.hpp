// What an app tells the Driver so that it can refine: the initial state, and where to refine.
#pragma once

#include "ashlar/amr/amr_mesh.hpp"
#include "ashlar/amr/level_cell.hpp"
#include "ashlar/field/fused.hpp"

namespace ashlar {

/// Sets cells of `tags` to 1 where `state`, whose ghosts are filled, needs refining. It leaves the rest
/// alone.
using Tagger = std::function<void(FabArray<int>& tags, const FieldLevel& state, double time)>;

struct Refinement {
  /// Sets the valid cells of one level at time 0. It is called afresh for each, level 0 too.
  std::function<void(MultiFab& state, const Geometry& geom)> initial;
  /// Beside the inputs' `amr.refine`.
  Tagger tag{};
  BlockCost cost{};
};

namespace detail {

template <class F>
struct TagWhere {
  F holds;
  Geometry geom;
  int level;
  double time;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<int>& tags,
                                              const Array4<const double>& state) const {
    tags(i, j, k) |= holds(LevelCell(state, {i, j, k}, geom, level, time)) ? 1 : 0;
  }
};

}  // namespace detail

template <class F>
inline constexpr bool safe_on_device<detail::TagWhere<F>> = true;  // F is checked for itself.

/// Tags the cells for which the kernel `holds(const LevelCell&)` is true.
template <class F>
Tagger tag_where(const F& holds, const Label& label = Label::here()) {
  detail::check_kernel<F, const LevelCell&>();
  return [holds, name = label.text()](FabArray<int>& tags, const FieldLevel& state, double time) {
    ParallelFor(std::tie(tags, state.field), detail::TagWhere<F>{holds, state.geom, state.level, time}, name);
  };
}

}  // namespace ashlar
