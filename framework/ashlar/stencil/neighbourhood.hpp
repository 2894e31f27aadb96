// What a Stencil's kernel sees of the cells round one cell.
#pragma once

#include <cstdint>

#include "ashlar/kernel/launch.hpp"

namespace ashlar {
namespace detail {

inline constexpr int max_radius = 2;

/// Elements between neighbours along each axis, and between components. A flat axis has 0.
struct Strides {
  std::int64_t x, y, z, comp;
};

}  // namespace detail

/// Offsets run from -Radius to Radius on each axis. Along a flat axis every offset gives the same cell.
template <int Radius, int NComp = 1, int NCoef = 0>
class Neighbourhood {
  static_assert(Radius >= 1 && Radius <= detail::max_radius, "Ashlar: a Stencil's radius is 1 or 2");
  static_assert(NComp >= 1 && NCoef >= 0, "Ashlar: a Stencil has one component or more");

 public:
  static constexpr int radius = Radius;
  static constexpr int ncomp = NComp;
  static constexpr int ncoef = NCoef;

  /// Component `n` of the field, before the step.
  ASHLAR_DETAIL_ACCESSOR double operator()(int di, int dj, int dk, int n = 0) const {
    if (!detail::offset_allowed(di, dj, dk, n, Radius, NComp)) return 0;
    return planes_[dk + Radius][n * field_.comp + dj * field_.y + di * field_.x];
  }

  /// Component `n` of the coefficients.
  ASHLAR_DETAIL_ACCESSOR double coefficient(int di, int dj, int dk, int n = 0) const {
    if (!detail::offset_allowed(di, dj, dk, n, Radius, NCoef)) return 0;
    return coefficients_[n * fixed_.comp + dk * fixed_.z + dj * fixed_.y + di * fixed_.x];
  }

  /// Not public: for Ashlar's loops. `plane(dk)` is the address of the cell at (0, 0, dk).
  template <class Plane>
  KOKKOS_FORCEINLINE_FUNCTION Neighbourhood(const Plane& plane, const detail::Strides& field,
                                            const double* coefficients, const detail::Strides& fixed)
      : field_(field), coefficients_(coefficients), fixed_(fixed) {
    ASHLAR_DETAIL_UNROLL
    for (int dk = -Radius; dk <= Radius; ++dk) planes_[dk + Radius] = plane(dk);
  }

 private:
  const double* planes_[2 * Radius + 1];
  detail::Strides field_;
  const double* coefficients_;
  detail::Strides fixed_;
};

namespace detail {

/// A kernel returns a number for one component, and a Kokkos::Array for several.
template <class Point, class F>
KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<double, Point::ncomp> new_values(const F& f, const Point& point) {
  using Values = Kokkos::Array<double, Point::ncomp>;
  if constexpr (Point::ncomp == 1 && std::is_arithmetic_v<decltype(f(point))>) {
    return {{static_cast<double>(f(point))}};
  } else {
    static_assert(std::is_same_v<decltype(f(point)), Values>,
                  "Ashlar: a Stencil's kernel returns a double, or a Kokkos::Array<double, NComp>");
    return f(point);
  }
}

}  // namespace detail
}  // namespace ashlar
