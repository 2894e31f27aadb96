// One CPU thread's part of an exact sum.
#pragma once

#include <array>
#include <cstdint>

#include "ashlar/kernel/exact_sum.hpp"

namespace ashlar::detail {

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
