// An ideal gas: its two sets of variables, and how it moves.
#pragma once

#include <ashlar/ashlar.hpp>

namespace euler {

/// Conserved: density, three momenta, total energy. Primitive: density, three velocities, pressure.
inline constexpr int nvar = 5;
using Law = ashlar::ConservationLaw<nvar>;
using State = Law::State;

KOKKOS_INLINE_FUNCTION State load(const ashlar::Array4<const double>& u, int i, int j, int k) {
  return {{u(i, j, k, 0), u(i, j, k, 1), u(i, j, k, 2), u(i, j, k, 3), u(i, j, k, 4)}};
}

/// Its arithmetic gives the same bits for a mirror image, and with any two axes exchanged in a plane flow.
struct Gas {
  double gamma;
  double energy_per_pressure = 1 / (gamma - 1);

  KOKKOS_FORCEINLINE_FUNCTION State primitive(const State& u) const {
    const double volume = 1 / u[0];
    const double kinetic = volume * (u[1] * u[1] + u[2] * u[2] + u[3] * u[3]) / 2;
    return {{u[0], u[1] * volume, u[2] * volume, u[3] * volume, (gamma - 1) * (u[4] - kinetic)}};
  }

  KOKKOS_FORCEINLINE_FUNCTION State conserved(const State& w) const {
    const double kinetic = w[0] * (w[1] * w[1] + w[2] * w[2] + w[3] * w[3]) / 2;
    return {{w[0], w[0] * w[1], w[0] * w[2], w[0] * w[3], w[4] / (gamma - 1) + kinetic}};
  }

  /// The division is the one that `primitive` has just made.
  KOKKOS_FORCEINLINE_FUNCTION double sound_speed(const State& w) const {
    return Kokkos::sqrt(gamma * w[4] * (1 / w[0]));
  }

  /// A(w) dw, in dw/dt + A(w) dw/dx = 0.
  KOKKOS_FORCEINLINE_FUNCTION State quasilinear(const State& w, const State& dw, int axis) const {
    using ashlar::multiply_add;
    const int normal = 1 + axis;
    State drift;
    for (int n = 0; n < nvar; ++n) drift[n] = w[normal] * dw[n];
    drift[0] = multiply_add(w[0], dw[normal], drift[0]);
    drift[normal] = multiply_add(1 / w[0], dw[4], drift[normal]);
    drift[4] = multiply_add(gamma * w[4], dw[normal], drift[4]);
    return drift;
  }

  /// The HLLC flux along `axis` between two primitive states. Between mirror images no mass or energy passes,
  /// to the bit. It is NaN if either has no sound speed.
  KOKKOS_FORCEINLINE_FUNCTION State hllc(const State& left, const State& right, int axis) const {
    using ashlar::multiply_add;
    const int normal = 1 + axis;
    const double c_left = Kokkos::sqrt(gamma * left[4] / left[0]);
    const double c_right = Kokkos::sqrt(gamma * right[4] / right[0]);
    const double slowest = Kokkos::min(left[normal] - c_left, right[normal] - c_right);
    const double fastest = Kokkos::max(right[normal] + c_right, left[normal] + c_left);
    const double mass_left = left[0] * (slowest - left[normal]);
    const double mass_right = right[0] * (fastest - right[normal]);
    // The pressure that each side would have behind its wave, if the contact were at rest.
    const double push_left = multiply_add(-mass_left, left[normal], left[4]);
    const double push_right = multiply_add(-mass_right, right[normal], right[4]);
    const double contact = (push_right - push_left) / (mass_left - mass_right);

    // The face lies on one side of the contact. If that side's outer wave does not reach it, the side's own
    // flux applies, which is what a wave of speed 0 gives.
    const bool from_left = contact >= 0;
    State w;
    for (int n = 0; n < nvar; ++n) w[n] = from_left ? left[n] : right[n];
    const double outer = from_left ? slowest : fastest;
    const double wave = (outer < 0) == from_left ? outer : 0;
    const double star_pressure =
        multiply_add(from_left ? mass_left : mass_right, contact, from_left ? push_left : push_right);
    const double own_share = contact / (contact - wave);
    const double star_push = (1 - own_share) * star_pressure;
    const double own_push = own_share * w[4];
    const double speed = own_share * (w[normal] - wave);

    State flux;
    flux[0] = w[0] * speed;
    for (int n = 1; n <= 3; ++n) flux[n] = flux[0] * w[n];
    flux[normal] += own_push + star_push;
    const double carried = multiply_add(flux[0] / 2, w[1] * w[1] + w[2] * w[2] + w[3] * w[3],
                                        speed * (w[4] * energy_per_pressure));
    flux[4] = multiply_add(star_push, contact, multiply_add(own_push, w[normal], carried));
    return flux;
  }
};

}  // namespace euler
