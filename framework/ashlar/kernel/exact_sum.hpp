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
  static constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52U;
  static constexpr std::uint64_t fraction_mask = hidden_bit - 1;

  std::int64_t words[size] = {};
  int terms_since_carry = 0;

  /// Calls `add(word, amount)` for each word that sign * magnitude * 2^(place - 1074) changes.
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION static void split(std::int64_t sign, std::uint64_t magnitude, unsigned place,
                                                const Add& add) {
    const std::uint64_t above = magnitude >> (32 - place % 32);
    add(place / 32, sign * static_cast<std::int64_t>((magnitude << place % 32) & 0xffffffffU));
    add(place / 32 + 1, sign * static_cast<std::int64_t>(above & 0xffffffffU));
    add(place / 32 + 2, sign * static_cast<std::int64_t>(above >> 32U));
  }

  /// The same for any double.
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION static void split(double term, const Add& add) {
    if (term == 0) return;
    const auto bits = Kokkos::bit_cast<std::uint64_t>(term);
    const auto exponent = static_cast<unsigned>(bits >> 52U) & 0x7ffU;
    const std::uint64_t fraction = bits & fraction_mask;
    if (exponent == 0x7ff)
      return add(fraction != 0 ? nans : term > 0 ? plus_infinities : minus_infinities, 1);
    split(term < 0 ? -1 : 1, exponent == 0 ? fraction : fraction | hidden_bit,
          exponent == 0 ? 0 : exponent - 1, add);
  }

  /// Takes the arguments of either `split`.
  template <class... Term>
  void add(Term... term) {
    split(term..., [this](unsigned word, std::int64_t amount) { words[word] += amount; });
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

  KOKKOS_FUNCTION friend ExactSum operator+(ExactSum a, const ExactSum& b) {
    for (int w = 0; w < size; ++w) a.words[w] += b.words[w];
    a.carry();
    return a;
  }
};

/// The fast way in: adds `term` to the unevaluated sum `high + low`, and returns exactly the part that did
/// not fit, which is usually 0. A term that could overflow the pair comes back whole. It vectorises.
KOKKOS_FORCEINLINE_FUNCTION double add_to_pair(double& high, double& low, double term) {
  const auto add_returning_error = [](double& total, double b) {
    const double a = total;
    total = a + b;
    const double b_part = total - a;
    return (a - (total - b_part)) + (b - b_part);
  };
  const bool safe = Kokkos::fabs(term) < 0x1p960;
  const double leftover = add_returning_error(low, add_returning_error(high, safe ? term : 0));
  return safe ? leftover : term;
}

/// Where the threads of one launch gather their sums. GPU threads spread over several copies, each of
/// which has room for 2^31 terms.
class SharedSum {
 public:
  /// Starts from zero.
  SharedSum();

  void add(const ExactSum& sum) const;

  KOKKOS_FUNCTION void add(double term, int group) const {
    std::int64_t* copy = words_ + std::int64_t{group % gpu_copies} * ExactSum::size;
    ExactSum::split(term, [copy](unsigned word, std::int64_t amount) {
      if (amount != 0) Kokkos::atomic_add(copy + word, amount);
    });
  }

  /// Waits for the launch.
  ExactSum total() const;

 private:
  static constexpr int gpu_copies = 64;
  int copies_;
  std::int64_t* words_;
};

}  // namespace ashlar::detail
