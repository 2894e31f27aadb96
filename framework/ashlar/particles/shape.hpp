// The B-spline shapes that tie a particle to the points round it.
#pragma once

#include "ashlar/kernel/multiply_add.hpp"
#include "ashlar/particles/particle_arrays.hpp"

namespace ashlar {

/// Nearest grid point, cloud in cell, and triangular-shaped cloud. They span 1, 2 and 3 points on each axis,
/// so a particle in a box reaches one ghost layer at most.
enum class ParticleShape : std::uint8_t { nearest, linear, quadratic };

namespace detail {

/// A shape at one position, along one axis.
template <ParticleShape Shape>
struct AxisShape {
  static constexpr int width = static_cast<int>(Shape) + 1;

  int first;        ///< The index of its first point.
  int step;         ///< To the next.
  double fraction;  ///< Of the way to where `first` would be one more.

  KOKKOS_FORCEINLINE_FUNCTION AxisShape(const CellMeasure& measure, const IntVect& nodal, int axis, double x)
      : step(measure.step[axis]) {
    const double offset = 0.5 * (nodal[axis] - (Shape == ParticleShape::linear ? 1 : 0)) * step;
    const double place = measure.cells_from_lo(axis, x) + offset;
    const double whole = Kokkos::floor(place);
    first = static_cast<int>(whole) + measure.first_cell[axis] - (width == 3 ? step : 0);
    fraction = place - whole;
  }

  KOKKOS_FORCEINLINE_FUNCTION static double weight(double fraction, int point) {
    if constexpr (Shape == ParticleShape::nearest) {
      return 1;
    } else if constexpr (Shape == ParticleShape::linear) {
      return point == 0 ? 1 - fraction : fraction;
    } else {
      if (point == 1) return 0.75 - (fraction - 0.5) * (fraction - 0.5);
      const double overlap = point == 0 ? 1 - fraction : fraction;
      return 0.5 * overlap * overlap;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION double weight(int point) const { return weight(fraction, point); }

  /// The weighted sum of `width` values, in a form that returns equal ones exactly.
  KOKKOS_FORCEINLINE_FUNCTION static double blend(double fraction, const double* values) {
    if constexpr (Shape == ParticleShape::nearest) {
      return values[0];
    } else if constexpr (Shape == ParticleShape::linear) {
      return multiply_add(fraction, values[1] - values[0], values[0]);
    } else {
      return multiply_add(weight(fraction, 0), values[0] - values[1],
                          multiply_add(weight(fraction, 2), values[2] - values[1], values[1]));
    }
  }

  /// The same over y and z, of `value(point along y, point along z)`.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static double blend_plane(double along_y, double along_z, const Value& value) {
    double rows[width];
    ASHLAR_DETAIL_UNROLL
    for (int c = 0; c < width; ++c) {
      double points[width];
      ASHLAR_DETAIL_UNROLL
      for (int b = 0; b < width; ++b) points[b] = value(b, c);
      rows[c] = blend(along_y, points);
    }
    return blend(along_z, rows);
  }
};

}  // namespace detail
}  // namespace ashlar
