// One stage of a finite-volume step, as its CPU and GPU loops are told of it.
#pragma once

#include <limits>

#include "ashlar/finite_volume/flux_wall_view.hpp"
#include "ashlar/kernel/array4.hpp"
#include "ashlar/kernel/work_table.hpp"
#include "ashlar/mesh/geometry.hpp"
#include "ashlar/stepping/stages.hpp"

namespace ashlar::detail {

/// The axes that are not flat, in rising order. The first is contiguous in memory.
struct Axes {
  int count = 0;
  int list[3] = {};

  /// From a bit for each axis.
  KOKKOS_FUNCTION static constexpr Axes of(unsigned mask) {
    Axes axes;
    for (int axis = 0; axis < 3; ++axis) {
      if ((mask >> axis & 1U) != 0) axes.list[axes.count++] = axis;
    }
    return axes;
  }

  /// `along` has an offset for each of the list.
  KOKKOS_FUNCTION constexpr IntVect offset(const IntVect& along) const {
    IntVect moved = IntVect::unit(list[0]) * along[0];
    if (count > 1) moved = moved + IntVect::unit(list[1]) * along[1];
    if (count > 2) moved = moved + IntVect::unit(list[2]) * along[2];
    return moved;
  }

  /// The lengths along the list, and then 1.
  KOKKOS_FUNCTION constexpr IntVect lengths(const IntVect& size) const {
    return {size[list[0]], count > 1 ? size[list[1]] : 1, count > 2 ? size[list[2]] : 1};
  }
};

/// The grid and the moment, as a law's lambdas may ask for them.
struct FluxSetting {
  Geometry geom;
  RealVect over_dx;  ///< 0 on flat axes
  double time = 0;
  int reach = 1;
};

/// A cell of a field of conserved values. The strides are 0 along flat axes.
struct CellInField {
  const double* values;
  std::int64_t strides[3];
  std::int64_t comp_stride;
  IntVect index;

  KOKKOS_FORCEINLINE_FUNCTION static CellInField at(const Array4<const double>& field, const IntVect& varies,
                                                    const IntVect& index) {
    const IntVect from_lo = index - field.box().lo();
    return {field.data() + from_lo[0] + from_lo[1] * field.stride(1) + from_lo[2] * field.stride(2),
            {varies[0], varies[1] * field.stride(1), varies[2] * field.stride(2)},
            field.stride(3),
            index};
  }

  KOKKOS_FORCEINLINE_FUNCTION CellInField moved(const IntVect& by) const {
    return {values + by[0] * strides[0] + by[1] * strides[1] + by[2] * strides[2],
            {strides[0], strides[1], strides[2]},
            comp_stride,
            index + by};
  }

  template <int NComp>
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, NComp> load() const {
    Kokkos::Array<double, NComp> state;
    ASHLAR_DETAIL_UNROLL
    for (int n = 0; n < NComp; ++n) state[n] = values[n * comp_stride];
    return state;
  }
};

/// What a cell gives for its rate if it is not admissible or not finite, so that one maximum reports both.
inline constexpr double inadmissible_rate = std::numeric_limits<double>::infinity();

/// Makes `to` from the fluxes of `from`, whose ghosts are filled. A cell's rate is the sum over the axes of
/// its wave speed over the cell size, and the pass finds the greatest in `to`.
struct FluxPass {
  FluxSetting setting;  ///< with the time of the fluxes
  RungeKuttaStage stage;
  double end_time = 0;  ///< of the wave speeds in `to`
  bool is_hancock = false;
  bool saves_edges =
      false;  ///< whether the flux on each face of a box goes into the ghost of `to` outside it
  FluxWallView walls;
  TableWork work;
  const Array4<double>* start = nullptr;  ///< at the start of the step
  const Array4<double>* from = nullptr;
  const Array4<double>* to = nullptr;
  std::uint64_t* greatest_rate = nullptr;  ///< its bits, which are in the same order as the rates

  /// Whether the fluxes are saved on the low or high side of a tile, along the nth axis that is not flat.
  KOKKOS_FORCEINLINE_FUNCTION bool saves(const WorkItem& tile, int nth_axis, int side) const {
    return saves_edges && (tile.box_sides >> (2 * nth_axis + side) & 1U) != 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void note_rate(double rate) const {
    Kokkos::atomic_max(greatest_rate, Kokkos::bit_cast<std::uint64_t>(rate));
  }
};

}  // namespace ashlar::detail
