// The temperature of one face of a wall, and the heat that crosses it.
#pragma once

#include <Kokkos_MathematicalFunctions.hpp>

#include "ashlar/walls/walls.hpp"

namespace ashlar::detail::diffusion {

inline constexpr double stefan_boltzmann = 5.670374419e-8;

struct WallState {
  double temperature;
  double flux;         ///< into the body, per area
  double conductance;  ///< how much the flux falls for each degree that the cell rises
};

/// A ThermalWall's values at one face.
struct WallLaw {
  enum Term : std::uint8_t { is_thermal, a, b, c, flux, h, ambient, emissivity, surroundings, num_terms };

  double values[num_terms];

  static std::array<Formula, num_terms> formulas_of(const ThermalWall& wall) {
    const RobinWall& robin = wall.other.robin;
    const HeatTransfer& terms = wall.transfer;
    return {wall.is_thermal, robin.a,       robin.b,          robin.c,           terms.flux,
            terms.h,         terms.ambient, terms.emissivity, terms.surroundings};
  }

  /// Heat is conducted over `distance` to the centre of a cell at `cell`, which has `conductivity`. A
  /// radiating wall that would be below zero is given a temperature of -1.
  KOKKOS_FUNCTION WallState solve(double cell, double conductivity, double distance) const {
    if (values[is_thermal] != 0) return transfer_heat(cell, conductivity / distance);
    const double divisor = values[b] + values[a] * distance;
    const double gradient = (values[c] - values[a] * cell) / divisor;
    return {cell + distance * gradient, conductivity * gradient, conductivity * values[a] / divisor};
  }

 private:
  KOKKOS_FUNCTION WallState transfer_heat(double cell, double inner) const {
    const double radiant = values[emissivity] * stefan_boltzmann;
    const auto from_outside = [&](double wall) {
      const double far = values[surroundings];
      return values[flux] + values[h] * (values[ambient] - wall) +
             radiant * ((far * far + wall * wall) * (far + wall) * (far - wall));
    };
    const double linear = values[h] + inner;
    double wall = linear > 0 ? cell + from_outside(cell) / linear : cell;
    double outer = values[h];
    if (radiant > 0) {
      const double drive = from_outside(0) + inner * cell;
      if (cell < 0 || drive < 0) return {-1, 0, 0};
      wall = solve_quartic(radiant, linear, drive);
      // At absolute zero the true slope would leave a steady problem singular.
      outer += 4 * radiant * (wall > 0 ? wall * wall * wall : 1);
    }
    // The side with the greater resistance has the greater difference, and so the less rounding.
    return {wall, outer > inner ? inner * (wall - cell) : from_outside(wall),
            outer > 0 ? outer * (inner / (outer + inner)) : 0};
  }

  // The root of quartic T^4 + linear T = drive. Newton's method falls to it from above.
  KOKKOS_FUNCTION static double solve_quartic(double quartic, double linear, double drive) {
    double root = Kokkos::sqrt(Kokkos::sqrt(drive / quartic));
    if (linear * root > drive) root = drive / linear;
    while (root > 0) {
      const double cubic = quartic * root * root * root;
      const double next = root - ((cubic + linear) * root - drive) / (4 * cubic + linear);
      if (!(next < root)) break;
      root = next;
    }
    return root;
  }
};

}  // namespace ashlar::detail::diffusion
