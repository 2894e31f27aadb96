// The checksum of a checkpoint's values and of its description.
#pragma once

#include <Kokkos_Macros.hpp>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace ashlar::detail {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

/// A bijection of `bits`, SplitMix64's, so a change to one value always shows.
KOKKOS_INLINE_FUNCTION std::uint64_t checksum_term(std::uint64_t bits, std::uint64_t place) {
  std::uint64_t z = bits + (place + 1) * 0x9E3779B97F4A7C15U;
  z = (z ^ z >> 30U) * 0xBF58476D1CE4E5B9U;
  z = (z ^ z >> 27U) * 0x94D049BB133111EBU;
  return z ^ z >> 31U;
}

/// The sum, modulo 2^64, of a term for each of `values`, which start at place `first` of a longer run. The
/// parts of a run therefore add to its checksum however it is cut.
template <class T>
std::uint64_t checksum(std::span<const T> values, std::uint64_t first) {
  std::uint64_t sum = 0;
  for (const T& value : values) sum += checksum_term(std::bit_cast<BitsOf<T>>(value), first++);
  return sum;
}

/// The checksum of a run of 64-bit words, given one at a time.
class Digest {
 public:
  /// A double gives its bits, and an integer its value.
  template <class T>
    requires std::is_arithmetic_v<T>
  void add(T value) {
    const std::conditional_t<std::is_floating_point_v<T>, double, std::int64_t> word = value;
    sum_ += checksum(std::span(&word, 1), count_++);
  }

  /// Its length, then each byte.
  void add(std::string_view text) {
    add(text.size());
    for (const unsigned char byte : text) add(byte);
  }

  std::uint64_t sum() const { return sum_; }

 private:
  std::uint64_t sum_ = 0;
  std::uint64_t count_ = 0;
};

}  // namespace ashlar::detail
