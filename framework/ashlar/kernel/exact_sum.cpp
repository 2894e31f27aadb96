#include "ashlar/kernel/exact_sum.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "ashlar/kernel/parallel_for.hpp"

namespace ashlar::detail {
namespace {

struct Clear {
  std::int64_t* words;
  KOKKOS_FUNCTION void operator()(int i, int /*j*/, int /*k*/) const { words[i] = 0; }
};

}  // namespace

double ExactSum::rounded() const {
  using Limits = std::numeric_limits<double>;
  const bool plus = words[plus_infinities] != 0;
  const bool minus = words[minus_infinities] != 0;
  if (words[nans] != 0 || (plus && minus)) return Limits::quiet_NaN();
  if (plus || minus) return plus ? Limits::infinity() : -Limits::infinity();

  ExactSum sum = *this;
  sum.carry();
  int top = digits - 1;
  while (top > 0 && sum.words[top] == 0) --top;
  const int sign = sum.words[top] < 0 ? -1 : 1;

  std::array<std::uint32_t, digits> magnitude{};
  std::int64_t borrowed = 0;
  int length = 0;
  for (int d = 0; d < digits; ++d) {
    const std::int64_t word = sign * sum.words[d] + borrowed;
    magnitude[d] = static_cast<std::uint32_t>(word);
    borrowed = word >> 32;
    if (magnitude[d] != 0) length = 32 * d + static_cast<int>(std::bit_width(magnitude[d]));
  }

  // The top 63 bits, with the last set if any below it is, round as the whole number does.
  const int dropped = std::max(0, length - 63);
  std::uint64_t leading = 0;
  for (int bit = 0; bit < length; ++bit) {
    leading |= std::uint64_t{(magnitude[bit / 32] >> (bit % 32)) & 1U} << std::max(0, bit - dropped);
  }
  return sign * std::ldexp(static_cast<double>(leading), dropped - 1074);
}

SharedSum::SharedSum() : copies_(on_gpu() ? gpu_copies : 1) {
  const int count = copies_ * ExactSum::size;
  Buffer<std::int64_t>& scratch = state().sum_scratch;
  if (scratch.size() == 0) scratch = {static_cast<std::size_t>(count), "ashlar::sum_scratch"};
  words_ = scratch.data();
  for_box(Box(0, {count - 1, 0, 0}), Clear{words_}, "ashlar::clear_sum");
}

void SharedSum::add(const ExactSum& sum) const {
  for (int w = 0; w < ExactSum::size; ++w) Kokkos::atomic_add(words_ + w, sum.words[w]);
}

ExactSum SharedSum::total() const {
  std::array<std::int64_t, std::size_t{has_gpu ? gpu_copies : 1} * ExactSum::size> words{};
  copy_to_host(words.data(), words_, sizeof(words[0]) * copies_ * ExactSum::size);
  ExactSum sum;
  for (int copy = 0; copy < copies_; ++copy) {
    ExactSum part;
    std::copy_n(&words[copy * ExactSum::size], ExactSum::size, part.words);
    sum = sum + part;
  }
  return sum;
}

}  // namespace ashlar::detail
