// Random numbers that are a function of seed, step and particle, and so do not depend on who computes them.
#pragma once

#include <limits>

#include "ashlar/kernel/cell_random.hpp"

namespace ashlar {

/// A CellRandom for ids: it draws for the cell (low half of the id, high half, INT_MIN), which no mesh has.
/// Two containers have the same ids, so give each a seed of its own.
class ParticleRandom {
 public:
  KOKKOS_FUNCTION constexpr explicit ParticleRandom(std::uint64_t seed, std::int64_t step = 0)
      : cells_(seed, step) {}

  KOKKOS_FUNCTION double uniform(std::int64_t id, int draw = 0) const {
    return cells_.uniform(static_cast<int>(id), static_cast<int>(id >> 32), no_plane, draw);
  }

  KOKKOS_FUNCTION double normal(std::int64_t id, int draw = 0) const {
    return cells_.normal(static_cast<int>(id), static_cast<int>(id >> 32), no_plane, draw);
  }

 private:
  static constexpr int no_plane = std::numeric_limits<int>::min();

  CellRandom cells_;
};

}  // namespace ashlar
