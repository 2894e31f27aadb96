// The problem that every contestant solves, and how each is timed and reported.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

namespace benchmark {

/// The command line: `N STEPS REPEATS CASE:BOX ...`. A box size of 0 means one box a rank.
struct Request {
  int n;
  int steps;
  int repeats;
  std::string name;
  int box;
};

inline std::vector<Request> parse(const std::vector<std::string>& args) {
  std::vector<Request> requests;
  for (std::size_t a = 3; a < args.size(); ++a) {
    const std::size_t colon = args[a].find(':');
    requests.push_back({std::stoi(args[0]), std::stoi(args[1]), std::stoi(args[2]), args[a].substr(0, colon),
                        colon == std::string::npos ? 0 : std::stoi(args[a].substr(colon + 1))});
  }
  return requests;
}

/// diffusivity dt / dx^2 along each axis. They differ, so that a mistaken axis shows.
inline constexpr double wx = 0.16;
inline constexpr double wy = 0.15;
inline constexpr double wz = 0.14;

/// A rough field, so that one wrong ghost changes the sum of squares.
constexpr double initial(int i, int j, int k) {
  return 1 + ((i * 7 + j * 13 + k * 29 + (i * j + j * k) % 11) % 64) / 61.0;
}

/// 1 / conductivity, where that varies. It repeats every `n` cells, and holds for ghosts too.
constexpr double resistivity(int i, int j, int k, int n) {
  return 1 + ((i + n) % n * 5 + (j + n) % n * 3 + (k + n) % n * 11) % 17 / 4.0;
}

/// The weight on the low face of a cell across `axis`, with the harmonic mean of the conductivities beside
/// it.
constexpr double face_weight(int axis, int i, int j, int k, int n) {
  const double below = resistivity(i - int{axis == 0}, j - int{axis == 1}, k - int{axis == 2}, n);
  return 2 * (axis == 0 ? wx : axis == 1 ? wy : wz) / (below + resistivity(i, j, k, n));
}

/// The median cells a second of `repeats` calls of `steps`, after one call that is not timed. A call takes
/// the request's number of steps, and returns when they are complete.
inline double median_rate(const Request& request, const std::function<void()>& steps) {
  steps();
  std::vector<double> rates;
  for (int repeat = 0; repeat < request.repeats; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    steps();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    rates.push_back(std::pow(request.n, 3) * request.steps / seconds.count());
  }
  std::sort(rates.begin(), rates.end());
  return rates[rates.size() / 2];
}

/// `check` is the sum of (phi - 1.5)^2 after all the steps, for the cases that take steps.
inline void report(const Request& request, double rate, double check) {
  std::printf("result %s %d %.6g %.17g\n", request.name.c_str(), request.box, rate, check);
  std::fflush(stdout);
}

}  // namespace benchmark
