// Slope limiters. Each takes a cell's differences from the cells behind and ahead of it, and gives its slope.
#pragma once

#include <Kokkos_MathematicalFunctions.hpp>

namespace ashlar {
namespace detail {

KOKKOS_FORCEINLINE_FUNCTION double smaller_in_size(double a, double b) {
  return Kokkos::fabs(a) < Kokkos::fabs(b) ? a : b;
}

}  // namespace detail

/// From the most diffusive to the least. All but the last keep face values between those of the cells.
struct SlopeLimiter {
  /// Piecewise constant states: first order in space.
  struct Zero {
    KOKKOS_FORCEINLINE_FUNCTION double operator()(double /*behind*/, double /*ahead*/) const { return 0; }
  };

  struct Minmod {
    KOKKOS_FORCEINLINE_FUNCTION double operator()(double behind, double ahead) const {
      return behind * ahead > 0 ? detail::smaller_in_size(behind, ahead) : 0;
    }
  };

  struct VanLeer {
    KOKKOS_FORCEINLINE_FUNCTION double operator()(double behind, double ahead) const {
      return behind * ahead > 0 ? 2 * (behind * ahead) / (behind + ahead) : 0;
    }
  };

  struct MonotonisedCentral {
    KOKKOS_FORCEINLINE_FUNCTION double operator()(double behind, double ahead) const {
      const double steepest = 2 * detail::smaller_in_size(behind, ahead);
      const double slope = detail::smaller_in_size((behind + ahead) / 2, steepest);
      return behind * ahead > 0 ? slope : 0;
    }
  };

  struct Superbee {
    KOKKOS_FORCEINLINE_FUNCTION double operator()(double behind, double ahead) const {
      const double larger = Kokkos::fabs(behind) < Kokkos::fabs(ahead) ? ahead : behind;
      const double slope = detail::smaller_in_size(larger, 2 * detail::smaller_in_size(behind, ahead));
      return behind * ahead > 0 ? slope : 0;
    }
  };

  /// The central difference, for smooth solutions.
  struct Unlimited {
    KOKKOS_FORCEINLINE_FUNCTION double operator()(double behind, double ahead) const {
      return (behind + ahead) / 2;
    }
  };
};

}  // namespace ashlar
