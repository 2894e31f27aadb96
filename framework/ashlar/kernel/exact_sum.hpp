// Sums of doubles with no rounding until the end, so that the order of the terms does not matter.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>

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
  double rounded() const {
    ExactSum copy = *this;
    return round_words(copy.words, 0, size);
  }

  /// The same for a sum that keeps only `count` words from word `first` on, which it overwrites. Those are
  /// either all the words, or digits enough to hold the sum.
  KOKKOS_FUNCTION static double round_words(std::int64_t* kept, int first, int count) {
    if (count == size) {
      const bool plus = kept[plus_infinities] != 0;
      const bool minus = kept[minus_infinities] != 0;
      if (kept[nans] != 0 || (plus && minus)) return std::numeric_limits<double>::quiet_NaN();
      if (plus || minus) return (plus ? 1 : -1) * std::numeric_limits<double>::infinity();
      count = digits;
    }
    const bool negative = carry_unsigned(kept, count, 1) < 0;
    if (negative) carry_unsigned(kept, count, -1);
    int top = count - 1;
    while (top >= 0 && kept[top] == 0) --top;
    if (top < 0) return 0;

    // The top 64 bits, with the last set if any below it is, round as the whole number does.
    const auto digit = [kept](int d) { return d >= 0 ? static_cast<std::uint64_t>(kept[d]) : 0; };
    const int zeros = Kokkos::countl_zero(static_cast<std::uint32_t>(kept[top]));
    const std::uint64_t third = digit(top - 2) << zeros;
    std::uint64_t below = third & 0xffffffffU;
    for (int d = 0; d < top - 2; ++d) below |= digit(d);
    const std::uint64_t leading = (digit(top) << 32U | digit(top - 1)) << zeros | third >> 32U;
    const double magnitude =
        ::ldexp(static_cast<double>(leading | (below != 0 ? 1U : 0U)), 32 * (first + top - 1) - zeros - 1074);
    return negative ? -magnitude : magnitude;
  }

  KOKKOS_FUNCTION friend ExactSum operator+(ExactSum a, const ExactSum& b) {
    for (int w = 0; w < size; ++w) a.words[w] += b.words[w];
    a.carry();
    return a;
  }

 private:
  // Multiplies by `sign`, and brings each digit from 0 to 2^32 - 1. Returns what is carried out of the last.
  KOKKOS_FUNCTION static std::int64_t carry_unsigned(std::int64_t* kept, int count, int sign) {
    std::int64_t over = 0;
    for (int d = 0; d < count; ++d) {
      const std::int64_t word = sign * kept[d] + over;
      kept[d] = word & 0xffffffffLL;
      over = word >> 32;
    }
    return over;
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

/// Where the threads of one launch gather their results, by atomic operations on words that start at zero.
/// GPU threads spread over several copies, in each of which an ExactSum has room for 2^31 terms.
class SharedWords {
 public:
  /// It lasts until the next is made.
  explicit SharedWords(int size);

  KOKKOS_FUNCTION std::int64_t* copy_for(int group) const {
    return words_ + std::int64_t{group % gpu_copies} * size_;
  }

  /// Waits for the launch, and calls `take(words)` with each copy, on the host.
  void collect(const std::function<void(const std::int64_t*)>& take) const;

 private:
  static constexpr int gpu_copies = 64;
  int size_;
  std::int64_t* words_;
};

/// Launches a kernel that zeroes words.
void clear_words(std::int64_t* words, int count);

/// The words of an ExactSum that are kept, where the terms are known to reach no others.
struct WordRange {
  int first = 0;
  int count = ExactSum::size;

  /// `ExactSum::split`, with words counted from `first`. Even a term out of range touches no others.
  template <class Add>
  KOKKOS_FORCEINLINE_FUNCTION void split(double term, const Add& add) const {
    ExactSum::split(term, [&](unsigned word, std::int64_t amount) {
      if (amount != 0 && word - first < static_cast<unsigned>(count)) add(word - first, amount);
    });
  }
};

/// The words of an ExactSum that several threads add to.
struct SharedSum {
  std::int64_t* words;
  WordRange range{};

  /// For one that keeps all its words.
  void add(const ExactSum& sum) const;

  KOKKOS_FUNCTION void operator()(double term) const {
    range.split(term,
                [this](unsigned word, std::int64_t amount) { Kokkos::atomic_add(words + word, amount); });
  }
};

/// `sum` plus the ExactSum whose words are at `words`.
ExactSum plus_words(const ExactSum& sum, const std::int64_t* words);

}  // namespace ashlar::detail
