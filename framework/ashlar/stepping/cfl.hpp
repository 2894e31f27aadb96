// The time step that signal speeds allow.
#pragma once

#include <limits>

#include "ashlar/field/fused.hpp"

namespace ashlar {
namespace detail {

template <class F>
struct CellsCrossed {
  F speeds;
  RealVect over_dx;

  template <class... Views>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k, const Views&... views) const {
    RealVect speed = speeds(i, j, k, views...);
    return Kokkos::fabs(speed[0]) * over_dx[0] + Kokkos::fabs(speed[1]) * over_dx[1] +
           Kokkos::fabs(speed[2]) * over_dx[2];
  }
};

}  // namespace detail

template <class F>
inline constexpr bool safe_on_device<detail::CellsCrossed<F>> = true;  // F is checked for itself.

/// The step at which the Courant number, summed over the axes that are not flat, is at most 1 in every cell.
/// `speeds(i, j, k, views...)` returns a RealVect of the fastest signal along each axis. The result is
/// infinite if nothing moves, NaN if a speed is, and has the same bits for every decomposition. Collective.
template <detail::FieldList Fields, class F>
double cfl_limit(Fields&& fields, const Geometry& geom, const F& speeds, const Label& label = Label::here()) {
  detail::check_fused<F>(static_cast<decltype(detail::tied(fields))*>(nullptr));
  RealVect over_dx;
  for (int axis = 0; axis < 3; ++axis) over_dx[axis] = geom.is_flat(axis) ? 0 : 1 / geom.cell_size()[axis];
  const double rate = ParallelReduce(fields, geom, Max{}, detail::CellsCrossed<F>{speeds, over_dx}, label);
  constexpr double too_slow =
      0x1p-1024;  // to have a finite reciprocal: the division would raise an exception
  return rate <= too_slow ? std::numeric_limits<double>::infinity() : 1 / rate;
}

}  // namespace ashlar
