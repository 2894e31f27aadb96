// The Poisson problem that both solvers get, and how each is timed, checked and reported.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

namespace benchmark::poisson {

/// -div grad phi = f on n^3 cells of the unit cube, with phi = 0 on the walls and as the first guess.
/// Each further level halves the cells in the middle half of the last, and so has n^3 of them too.
struct Problem {
  int n;
  int levels = 1;
  int level = 0;  ///< whose indices the members take

  constexpr Problem on(int another) const { return {n, levels, another}; }

  /// The level's first index on each axis.
  constexpr int first() const { return ((n << level) - n) / 2; }

  /// Whether a cell of the level, and all within `margin` of it, is one that no finer level covers.
  constexpr bool is_clear(int i, int j, int k, int margin) const {
    const int least = std::min(i, std::min(j, k)) - first();
    const int greatest = std::max(i, std::max(j, k)) - first();
    if (level > 0 && (least < margin || greatest >= n - margin)) return false;
    return level + 1 == levels || least < n / 4 - margin || greatest >= 3 * n / 4 + margin;
  }

  constexpr double exact(int i, int j, int k) const { return 16 * profile(i) * profile(j) * profile(k); }

  constexpr double f(int i, int j, int k) const {
    return 96 * (centre(i) * profile(j) * profile(k) + profile(i) * centre(j) * profile(k) +
                 profile(i) * profile(j) * centre(k));
  }

  /// By neither solver's code, for a cell away from the edges of levels, where their stencils differ. `u(i,
  /// j, k)` is not asked about cells beyond the walls.
  template <class Values>
  constexpr double residual(const Values& u, int i, int j, int k) const {
    const double own = u(i, j, k);
    const int side = n << level;
    const auto rise = [&](int x, int y, int z) {
      const bool inside = x >= 0 && y >= 0 && z >= 0 && x < side && y < side && z < side;
      return (inside ? u(x, y, z) : -own) - own;
    };
    return f(i, j, k) + (rise(i - 1, j, k) + rise(i + 1, j, k) + rise(i, j - 1, k) + rise(i, j + 1, k) +
                         rise(i, j, k - 1) + rise(i, j, k + 1)) *
                            side * side;
  }

  constexpr double centre(int index) const { return (index + 0.5) / (n << level); }
  constexpr double profile(int index) const { return centre(index) * (1 - centre(index) * centre(index)); }
};

struct Outcome {
  double set_up_seconds = 0;
  double solve_seconds = 0;
  int iterations = 0;
  double residual = 0;  ///< the greatest, over the greatest f
  double error = 0;     ///< the greatest
  double peak_bytes = 0;
};

class Stopwatch {
 public:
  /// Seconds since the last call, or since it was made.
  double lap() {
    const auto before = last_;
    last_ = std::chrono::steady_clock::now();
    return std::chrono::duration<double>(last_ - before).count();
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// The most memory that this process has held so far.
inline double peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::string line;
  while (std::getline(status, line) && !line.starts_with("VmHWM:")) continue;
  return status ? 1024 * std::stod(line.substr(line.find(':') + 1)) : NAN;
}

inline void report(const Problem& problem, const Outcome& outcome) {
  std::printf("poisson %.6g %.6g %d %.3g %.17g %.3f\n", outcome.set_up_seconds, outcome.solve_seconds,
              outcome.iterations, outcome.residual, outcome.error,
              outcome.peak_bytes / (sizeof(double) * problem.levels * std::pow(problem.n, 3)));
}

}  // namespace benchmark::poisson
