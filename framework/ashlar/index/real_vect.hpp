// Three doubles: a position or a length for each axis.
#pragma once

#include <Kokkos_Macros.hpp>
#include <ostream>

#include "ashlar/core/text.hpp"

namespace ashlar {

class RealVect {
 public:
  constexpr RealVect() = default;
  KOKKOS_FUNCTION constexpr RealVect(double x, double y, double z) : values_{x, y, z} {}

  KOKKOS_FUNCTION constexpr double operator[](int axis) const { return values_[axis]; }
  KOKKOS_FUNCTION constexpr double& operator[](int axis) { return values_[axis]; }

  KOKKOS_FUNCTION friend constexpr bool operator==(const RealVect& a, const RealVect& b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
  }

  friend std::ostream& operator<<(std::ostream& out, const RealVect& a) {
    return out << detail::cat('(', a[0], ", ", a[1], ", ", a[2], ')');
  }

 private:
  double values_[3] = {0, 0, 0};
};

}  // namespace ashlar
