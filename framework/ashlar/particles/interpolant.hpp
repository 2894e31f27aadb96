// A field at any position near a particle.
#pragma once

#include "ashlar/kernel/array4.hpp"
#include "ashlar/particles/shape.hpp"

namespace ashlar {

/// What a kernel over particles gets for each field: the particle's box, on the particle's level, in any
/// centring. The ghosts that it reaches must be filled, edges and corners too.
class Interpolant {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Interpolant(const Array4<const double>& values,
                                          const detail::CellMeasure& measure)
      : values_(values), measure_(measure) {}

  /// Component `n` at `x`. The particle's position when the kernel began needs one ghost layer, and each cell
  /// further from it one more. A constant field is returned exactly.
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const RealVect& x, int n = 0,
                                                ParticleShape shape = ParticleShape::linear) const {
    if (shape == ParticleShape::nearest) return at<ParticleShape::nearest>(x, n);
    return shape == ParticleShape::linear ? at<ParticleShape::linear>(x, n)
                                          : at<ParticleShape::quadratic>(x, n);
  }

  KOKKOS_FORCEINLINE_FUNCTION const Array4<const double>& array() const { return values_; }

 private:
  template <ParticleShape Shape>
  KOKKOS_FORCEINLINE_FUNCTION double at(const RealVect& position, int n) const {
    using Along = detail::AxisShape<Shape>;
    constexpr int width = Along::width;
    const IntVect nodal = values_.box().type().nodal();
    const Along x(measure_, nodal, 0, position[0]);
    const Along y(measure_, nodal, 1, position[1]);
    const Along z(measure_, nodal, 2, position[2]);
    double line[width];
    ASHLAR_DETAIL_UNROLL
    for (int a = 0; a < width; ++a) {
      line[a] = Along::blend_plane(y.fraction, z.fraction, [&](int b, int c) {
        return values_(x.first + a * x.step, y.first + b * y.step, z.first + c * z.step, n);
      });
    }
    return Along::blend(x.fraction, line);
  }

  Array4<const double> values_;
  detail::CellMeasure measure_;
};

}  // namespace ashlar
