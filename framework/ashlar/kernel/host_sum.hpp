// One CPU thread's part of an exact sum.
#pragma once

#include <array>
#include <cstdint>

#include "ashlar/kernel/exact_sum.hpp"
#include "ashlar/kernel/launch.hpp"

namespace ashlar::detail {

/// Adds each term to a pair of its own, and leaves in its place what did not fit. Returns how many did not.
inline std::int64_t add_to_pairs(double* high, double* low, double* terms, int count) {
  std::int64_t leftovers = 0;
  ASHLAR_DETAIL_INDEPENDENT
  for (int m = 0; m < count; ++m) {
    terms[m] = add_to_pair(high[m], low[m], terms[m]);
    leftovers += terms[m] != 0 ? 1 : 0;
  }
  return leftovers;
}

/// Terms of like size go through pairs of doubles, in vector instructions. When those keep overflowing, terms
/// go for a while into an integer bin for each sign and exponent, which takes any term at the same cost.
class HostSum {
 public:
  static constexpr int lanes = 128;

  /// Takes up to `lanes` terms, and overwrites them.
  void add(double* terms, int count);

  ExactSum total();

 private:
  void add_to_bins(const double* terms, int count);
  void empty_pair(int lane, double leftover);
  void empty_bin(unsigned bin);

  std::array<double, lanes> high_{};
  std::array<double, lanes> low_{};
  std::array<std::uint64_t, 4096> bins_;  // cleared at first use
  bool bins_in_use_ = false;
  int runs_for_bins_ = 0;
  ExactSum sum_;
};

}  // namespace ashlar::detail
