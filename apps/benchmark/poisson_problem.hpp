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
struct Problem {
  int n;

  constexpr double exact(int i, int j, int k) const { return 16 * profile(i) * profile(j) * profile(k); }

  constexpr double f(int i, int j, int k) const {
    return 96 * (centre(i) * profile(j) * profile(k) + profile(i) * centre(j) * profile(k) +
                 profile(i) * profile(j) * centre(k));
  }

  /// By neither solver's code. `u(i, j, k)` is not asked about cells beyond the walls.
  template <class Values>
  constexpr double residual(const Values& u, int i, int j, int k) const {
    const double own = u(i, j, k);
    const auto rise = [&](int x, int y, int z) {
      const bool inside = x >= 0 && y >= 0 && z >= 0 && x < n && y < n && z < n;
      return (inside ? u(x, y, z) : -own) - own;
    };
    return f(i, j, k) + (rise(i - 1, j, k) + rise(i + 1, j, k) + rise(i, j - 1, k) + rise(i, j + 1, k) +
                         rise(i, j, k - 1) + rise(i, j, k + 1)) *
                            n * n;
  }

  constexpr double centre(int index) const { return (index + 0.5) / n; }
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
              outcome.peak_bytes / (sizeof(double) * std::pow(problem.n, 3)));
}

}  // namespace benchmark::poisson
