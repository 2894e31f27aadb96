// What a Stencil's kernel sees of the cells round one cell.
#pragma once

#include <cstdint>

#include "ashlar/kernel/launch.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar {
namespace detail {

inline constexpr int max_radius = 2;

/// Elements between neighbours along each axis, and between components. A flat axis has 0.
struct Strides {
  std::int64_t x, y, z, comp;
};

/// The coefficients on a cell's two faces across one axis.
struct FacesAcross {
  const double* low;
  std::int64_t to_high;
  std::int64_t comp;
  bool is_flat;  ///< `low` is then readable, and means nothing
};

/// All that a kernel can ask of its cell but the field. What it does not ask for is never worked out.
struct Surroundings {
  const double* coefficients;
  Strides coefficient_strides;
  FacesAcross faces[3];
  IntVect cell;
  double time;
};

}  // namespace detail

/// Offsets run from -Radius to Radius on each axis. Along a flat axis every offset gives the same cell.
template <int Radius, int NComp = 1, int NCoef = 0, int NFace = 0>
class Neighbourhood {
  static_assert(Radius >= 1 && Radius <= detail::max_radius, "Ashlar: a Stencil's radius is 1 or 2");
  static_assert(NComp >= 1 && NCoef >= 0 && NFace >= 0, "Ashlar: a Stencil has one component or more");

 public:
  static constexpr int radius = Radius;
  static constexpr int ncomp = NComp;
  static constexpr int ncoef = NCoef;
  static constexpr int nface = NFace;

  /// Component `n` of the field, before the step.
  ASHLAR_DETAIL_ACCESSOR double operator()(int di, int dj, int dk, int n = 0) const {
    if (!detail::offset_allowed(di, dj, dk, n, Radius, NComp)) return 0;
    return planes_[dk + Radius][n * field_.comp + dj * field_.y + di * field_.x];
  }

  /// Component `n` of the coefficients on cells.
  ASHLAR_DETAIL_ACCESSOR double coefficient(int di, int dj, int dk, int n = 0) const {
    if (!detail::offset_allowed(di, dj, dk, n, Radius, NCoef)) return 0;
    const detail::Strides& strides = rest_.coefficient_strides;
    return rest_.coefficients[n * strides.comp + dk * strides.z + dj * strides.y + di * strides.x];
  }

  /// Component `n` of the coefficients on one of this cell's own six faces. It is 0 across a flat axis.
  ASHLAR_DETAIL_ACCESSOR double face_coefficient(int axis, Side side, int n = 0) const {
    static_assert(NFace > 0,
                  "Ashlar: face_coefficient needs a Stencil whose fourth number, NFace, is above 0");
    if (!detail::face_allowed(axis, n, NFace)) return 0;
    const detail::FacesAcross& faces = rest_.faces[axis];
    const double value = faces.low[n * faces.comp + (side == Side::hi ? faces.to_high : 0)];
    return faces.is_flat ? 0 : value;
  }

  /// The cell's index. It is always within the domain.
  KOKKOS_FORCEINLINE_FUNCTION IntVect cell() const { return rest_.cell; }

  /// The time at the start of the step. It is NaN if `advance` was given no times.
  KOKKOS_FORCEINLINE_FUNCTION double time() const { return rest_.time; }

  /// Not public: for Ashlar's loops. `plane(dk)` is the address of the cell at (0, 0, dk).
  template <class Plane>
  KOKKOS_FORCEINLINE_FUNCTION Neighbourhood(const Plane& plane, const detail::Strides& field,
                                            const detail::Surroundings& rest)
      : field_(field), rest_(rest) {
    ASHLAR_DETAIL_UNROLL
    for (int dk = -Radius; dk <= Radius; ++dk) planes_[dk + Radius] = plane(dk);
  }

 private:
  const double* planes_[2 * Radius + 1];
  detail::Strides field_;
  detail::Surroundings rest_;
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
