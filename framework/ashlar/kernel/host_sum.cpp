#include "ashlar/kernel/host_sum.hpp"

#include <bit>
#include <utility>

namespace ashlar::detail {

void HostSum::add(double* terms, int count) {
  if (runs_for_bins_ > 0) {
    --runs_for_bins_;
    return add_to_bins(terms, count);
  }
  const std::int64_t leftovers = add_to_pairs(high_.data(), low_.data(), terms, count);
  if (leftovers == 0) return;
  if (8 * leftovers > count) runs_for_bins_ = 128;
  for (int m = 0; m < count; ++m) {
    if (terms[m] != 0) empty_pair(m, terms[m]);
  }
}

void HostSum::add_to_bins(const double* terms, int count) {
  if (!std::exchange(bins_in_use_, true)) bins_.fill(0);
  for (int m = 0; m < count; ++m) {
    const auto bits = std::bit_cast<std::uint64_t>(terms[m]);
    const auto bin = static_cast<unsigned>(bits >> 52U);
    if (((bin + 1) & 0x7feU) == 0) [[unlikely]] {  // zero, subnormal or not finite
      sum_.add(terms[m]);
      continue;
    }
    bins_[bin] += (bits & ExactSum::fraction_mask) | ExactSum::hidden_bit;
    if (bins_[bin] >> 63U != 0) [[unlikely]] {
      empty_bin(bin);
    }
  }
}

// The pair is then free to follow terms of another size.
void HostSum::empty_pair(int lane, double leftover) {
  for (const double part : {std::exchange(high_[lane], 0), std::exchange(low_[lane], 0), leftover})
    sum_.add(part);
}

void HostSum::empty_bin(unsigned bin) {
  sum_.add(bin < 2048 ? 1 : -1, std::exchange(bins_[bin], 0), (bin & 0x7ffU) - 1);
}

ExactSum HostSum::total() {
  for (int m = 0; m < lanes; ++m) empty_pair(m, 0);
  for (unsigned bin = 0; bins_in_use_ && bin < bins_.size(); ++bin) {
    if (bins_[bin] != 0) empty_bin(bin);
  }
  sum_.carry();
  return sum_;
}

}  // namespace ashlar::detail
