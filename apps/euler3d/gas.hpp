// An ideal gas: its two sets of variables, and the flux between two states.
#pragma once

#include <ashlar/ashlar.hpp>

namespace euler {

/// Conserved: density, three momenta, total energy. Primitive: density, three velocities, pressure.
inline constexpr int nvar = 5;
using State = Kokkos::Array<double, nvar>;

KOKKOS_INLINE_FUNCTION State load(const ashlar::Array4<const double>& u, int i, int j, int k) {
  return {{u(i, j, k, 0), u(i, j, k, 1), u(i, j, k, 2), u(i, j, k, 3), u(i, j, k, 4)}};
}

KOKKOS_INLINE_FUNCTION void store(const ashlar::Array4<double>& u, int i, int j, int k, const State& state) {
  for (int n = 0; n < nvar; ++n) u(i, j, k, n) = state[n];
}

struct Gas {
  double gamma;

  KOKKOS_FUNCTION State primitive(const State& u) const {
    const double volume = 1 / u[0];
    const double kinetic = volume * (u[1] * u[1] + u[2] * u[2] + u[3] * u[3]) / 2;
    return {{u[0], u[1] * volume, u[2] * volume, u[3] * volume, (gamma - 1) * (u[4] - kinetic)}};
  }

  KOKKOS_FUNCTION State conserved(const State& w) const {
    const double kinetic = w[0] * (w[1] * w[1] + w[2] * w[2] + w[3] * w[3]) / 2;
    return {{w[0], w[0] * w[1], w[0] * w[2], w[0] * w[3], w[4] / (gamma - 1) + kinetic}};
  }

  KOKKOS_FUNCTION double sound_speed(const State& w) const { return Kokkos::sqrt(gamma * w[4] / w[0]); }

  /// The HLLC flux along `Axis` between two primitive states. Between mirror images no mass or energy passes,
  /// to the bit.
  template <int Axis>
  KOKKOS_FUNCTION State flux(const State& left, const State& right) const {
    constexpr int normal = 1 + Axis;
    const double c_left = sound_speed(left);
    const double c_right = sound_speed(right);
    const double slowest = Kokkos::min(left[normal] - c_left, right[normal] - c_right);
    const double fastest = Kokkos::max(left[normal] + c_left, right[normal] + c_right);
    const double mass_left = left[0] * (slowest - left[normal]);
    const double mass_right = right[0] * (fastest - right[normal]);
    const double contact = (right[4] - left[4] + (mass_left * left[normal] - mass_right * right[normal])) /
                           (mass_left - mass_right);

    // The face lies on one side of the contact. If that side's outer wave does not reach it, the side's own
    // flux applies, which is what a wave of speed 0 gives.
    const bool from_left = contact >= 0;
    State w;
    for (int n = 0; n < nvar; ++n) w[n] = from_left ? left[n] : right[n];
    const double wave = from_left ? Kokkos::min(slowest, 0.0) : Kokkos::max(fastest, 0.0);
    const double star_pressure = w[4] + (from_left ? mass_left : mass_right) * (contact - w[normal]);
    const double own_share = contact / (contact - wave);
    const double star_share = 1 - own_share;

    State result = conserved(w);
    for (int n = 0; n < nvar; ++n) result[n] *= own_share * (w[normal] - wave);
    result[normal] += own_share * w[4] + star_share * star_pressure;
    result[4] += own_share * w[4] * w[normal] + star_share * star_pressure * contact;
    return result;
  }
};

}  // namespace euler
