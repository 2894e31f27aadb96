// Sums of doubles with no rounding until the end, so that the order of the terms does not matter.
#pragma once

#include <cstdint>

#include "ashlar/runtime/backend.hpp"

namespace ashlar::detail {

/// A fixed-point number wide enough for any sum of doubles: signed digits of 32 bits, the lowest worth
/// 2^-1074, each in a 64-bit word so that carries can wait. Three more words count the terms that were not
/// finite.
struct ExactSum {
  static constexpr int digits = 68;
  static constexpr int nans = digits;
  static constexpr int plus_infinities = digits + 1;
  static constexpr int minus_infinities = digits + 2;
  static constexpr int size = digits + 3;

  std::int64_t words[size] = {};
  int terms_since_carry = 0;

  KOKKOS_FUNCTION void add(double term) {
    if (term == 0) return;
    const auto bits = Kokkos::bit_cast<std::uint64_t>(term);
    const int exponent = static_cast<int>((bits >> 52U) & 0x7ffU);
    const std::uint64_t fraction = bits & 0xfffffffffffffU;
    if (exponent == 0x7ff) {
      words[fraction != 0 ? nans : term > 0 ? plus_infinities : minus_infinities] = 1;
      return;
    }
    const std::uint64_t mantissa = exponent == 0 ? fraction : fraction | 0x10000000000000U;
    const unsigned place = exponent == 0 ? 0 : exponent - 1;
    const std::uint64_t above = mantissa >> (32 - place % 32);
    const std::int64_t sign = term < 0 ? -1 : 1;
    words[place / 32] += sign * static_cast<std::int64_t>((mantissa << place % 32) & 0xffffffffU);
    words[place / 32 + 1] += sign * static_cast<std::int64_t>(above & 0xffffffffU);
    words[place / 32 + 2] += sign * static_cast<std::int64_t>(above >> 32U);
    if (++terms_since_carry == 1 << 30) carry();
  }

  /// Brings every digit within 2^31 of zero, which leaves room to add 2^31 such sums word by word.
  KOKKOS_FUNCTION void carry() {
    std::int64_t over = 0;
    for (int d = 0; d < digits; ++d) {
      const std::int64_t word = words[d] + over;
      over = (word + 0x80000000LL) >> 32;
      words[d] = word - over * 0x100000000LL;
    }
    terms_since_carry = 0;
  }

  /// The nearest double, ties to even. Infinite and NaN terms behave as in IEEE addition.
  double rounded() const;

  friend ExactSum operator+(ExactSum a, const ExactSum& b) {
    for (int w = 0; w < size; ++w) a.words[w] += b.words[w];
    a.carry();
    return a;
  }
};

/// The fast way in: adds `term` to the unevaluated sum `high + low` if that can be done without any error,
/// which is usual. Otherwise it changes nothing and returns false. It has no branch, so it vectorises.
KOKKOS_FORCEINLINE_FUNCTION bool add_if_exact(double& high, double& low, double term) {
  const auto error_of = [](double a, double b, double sum) {
    const double b_part = sum - a;
    return (a - (sum - b_part)) + (b - b_part);
  };
  const double new_high = high + term;
  const double error = error_of(high, term, new_high);
  const double new_low = low + error;
  const bool exact = error_of(low, error, new_low) == 0;
  high = exact ? new_high : high;
  low = exact ? new_low : low;
  return exact;
}

/// Where the threads of one launch gather their sums. GPU threads spread over several copies.
class SharedSum {
 public:
  /// Starts from zero.
  SharedSum();

  KOKKOS_FUNCTION void add(ExactSum& sum, int worker) const {
    sum.carry();
    std::int64_t* copy = words_ + std::int64_t{worker % copies} * ExactSum::size;
    for (int w = 0; w < ExactSum::size; ++w) {
      if (sum.words[w] != 0) Kokkos::atomic_add(copy + w, sum.words[w]);
    }
  }

  /// Waits for the launch.
  ExactSum total() const;

 private:
  static constexpr int copies = on_gpu ? 32 : 1;
  std::int64_t* words_;
};

}  // namespace ashlar::detail
