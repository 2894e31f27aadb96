// Brings a position back into the domain.
#pragma once

#include "ashlar/particles/particle_store.hpp"

namespace ashlar::detail {

class ParticleSides {
 public:
  enum class Fate : std::uint8_t { stays, absorbed, forbidden };

  explicit ParticleSides(const ParticleStore& store)
      : geom_(store.mesh.geometry()), top_(store.mesh.top()), boundaries_(store.options.boundaries) {}

  /// For a finite `x`, however far out. Each reflection turns `is_reversed` over.
  KOKKOS_FUNCTION Fate apply(int axis, double& x, bool& is_reversed) const {
    const double lo = geom_.lo()[axis];
    const double hi = geom_.hi()[axis];
    const double length = hi - lo;
    if (geom_.is_periodic(axis) || geom_.is_flat(axis)) {
      if (x < lo || x >= hi) x = wrapped(x, lo, length);
    } else {
      const bool is_trapped = boundaries_.find(axis, Side::lo) == ParticleBoundary::reflect &&
                              boundaries_.find(axis, Side::hi) == ParticleBoundary::reflect;
      if (is_trapped && (x < lo - length || x > hi + length)) x = wrapped(x, lo, 2 * length);
      for (int bounce = 0; bounce < 2 && (x < lo || x > hi); ++bounce) {
        const ParticleBoundary boundary = boundaries_.find(axis, x < lo ? Side::lo : Side::hi);
        if (boundary == ParticleBoundary::absorb) return Fate::absorbed;
        if (boundary == ParticleBoundary::forbid) return Fate::forbidden;
        x = 2 * (x < lo ? lo : hi) - x;
        is_reversed = !is_reversed;
      }
    }
    x = Kokkos::clamp(x, lo, top_[axis]);
    return Fate::stays;
  }

 private:
  KOKKOS_FUNCTION static double wrapped(double x, double lo, double period) {
    const double rest = Kokkos::fmod(x, period);
    return rest + period * Kokkos::ceil((lo - rest) / period);
  }

  Geometry geom_;
  RealVect top_;
  ParticleBoundaries boundaries_;
};

}  // namespace ashlar::detail
