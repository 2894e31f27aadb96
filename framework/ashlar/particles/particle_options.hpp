// What a set of particles carries, and what the domain's sides do to them.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "ashlar/walls/walls.hpp"

namespace ashlar {

/// What becomes of a particle that crosses a side. Periodic and flat axes wrap round.
enum class ParticleBoundary : std::uint8_t {
  forbid,   ///< an Error that names the particle
  reflect,  ///< its position is mirrored, and its velocity along that axis reversed
  absorb    ///< it is removed, and counted
};

class ParticleBoundaries {
 public:
  /// The same on every side that the domain has.
  ParticleBoundaries(ParticleBoundary all = ParticleBoundary::forbid) {
    for (auto& ends : sides_) ends[0] = ends[1] = all;
  }

  /// A container refuses a side that is set on a periodic axis.
  ParticleBoundaries& set(int axis, ParticleBoundary both) {
    return set(axis, Side::lo, both).set(axis, Side::hi, both);
  }

  ParticleBoundaries& set(int axis, Side side, ParticleBoundary boundary) {
    detail::require(axis >= 0 && axis < 3, "ParticleBoundaries: the axis must be 0, 1 or 2, and is ", axis);
    sides_[axis][side == Side::lo ? 0 : 1] = boundary;
    is_set_[axis] = 1;
    return *this;
  }

  KOKKOS_FUNCTION ParticleBoundary find(int axis, Side side) const {
    return sides_[axis][side == Side::lo ? 0 : 1];
  }

 private:
  friend struct detail::Access;
  const IntVect& data() const { return is_set_; }

  ParticleBoundary sides_[3][2] = {};
  IntVect is_set_;
};

struct ParticleOptions {
  /// The attributes, which are doubles and 64-bit integers. Kernels know each by its place in its list.
  std::vector<std::string> reals{};
  std::vector<std::string> integers{};

  ParticleBoundaries boundaries{};

  /// For each axis that reflects, the real attribute that a reflection reverses. Empty is none.
  std::array<std::string, 3> velocity{"vx", "vy", "vz"};
};

}  // namespace ashlar
