// The particle step that both frameworks get, and how each is checked and reported.
#pragma once

#include <cstdint>

#include "poisson_problem.hpp"

namespace benchmark::particles {

using poisson::peak_resident_bytes;
using poisson::Stopwatch;

/// Particles in the periodic unit cube of n^3 cells. A step of length 1 interpolates a force linearly from
/// the cells' centres, adds it to the velocity, moves each particle, redistributes them, and deposits their
/// weights linearly. Each has a position, an id, a velocity and a weight.
struct Problem {
  static constexpr int bytes_a_particle = 64;

  int n;
  int per_cell;
  int steps;

  constexpr double count() const { return 1.0 * n * n * n * per_cell; }

  /// A number in [0, 1) for each particle and `draw`. Particles are numbered cell by cell.
  static constexpr double uniform(std::int64_t particle, int draw) {
    std::uint64_t z = (static_cast<std::uint64_t>(particle) * 8 + draw + 1) * 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30U) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27U) * 0x94D049BB133111EBU;
    return static_cast<double>((z ^ z >> 31U) >> 11U) * 0x1p-53;
  }

  constexpr double position(std::int64_t particle, int axis) const {
    const std::int64_t cell = particle / per_cell / (axis == 0 ? 1 : axis == 1 ? n : n * n) % n;
    return (static_cast<double>(cell) + uniform(particle, axis)) / n;
  }

  /// The speed is a fifth of a cell, in root mean square, and each particle has its own direction.
  constexpr double velocity(std::int64_t particle, int axis) const {
    return 0.2 * (2 * uniform(particle, 3 + axis) - 1) / n;
  }

  static constexpr double weight(std::int64_t particle) { return 0.5 + uniform(particle, 6); }

  /// It is too weak to change the speeds much.
  constexpr double force(int i, int j, int k, int axis) const {
    const double x = ((axis == 0 ? j : axis == 1 ? k : i) + 0.5) / n;
    return 1e-3 * (x * (1 - x) - 1.0 / 6) / n;
  }
};

/// `roughness` is the sum of the squares of the last density over its mean, which depends on every position.
inline void report(const Problem& problem, double seconds, double roughness, double peak_bytes) {
  std::printf("particles %.6g %.17g %.3f\n", problem.count() * problem.steps / seconds, roughness,
              peak_bytes / (problem.count() * Problem::bytes_a_particle));
}

}  // namespace benchmark::particles
