// Launches over a run of indices.
#pragma once

#include "ashlar/kernel/launch.hpp"

namespace ashlar::detail {

/// Where share `share` of `shares` equal parts of [first, end) begins.
inline int start_of_share(int first, int end, int share, int shares) {
  return first + static_cast<int>(std::int64_t{end - first} * share / shares);
}

template <class Kernel>
void for_each_index_on_gpu(std::int64_t first, std::int64_t end, const Kernel& kernel, const Label& label) {
  using Policy =
      Kokkos::RangePolicy<Gpu, Kokkos::IndexType<std::int64_t>, Kokkos::LaunchBounds<block_threads>>;
  if (first < end) launch(label, Policy(first, end), kernel);
}

/// Calls `kernel(n)` for each n from `first` to before `end`, in any order.
template <class Kernel>
void for_each_index(int first, int end, const Kernel& kernel, const Label& label) {
  if (first >= end) return;
  if constexpr (has_gpu) {
    if (on_gpu()) return for_each_index_on_gpu(first, end, kernel, label);
  }
  launch_shares(label, [first, end, kernel, shares = state().threads](int share) {
    const Kernel own = kernel;
    const int last = start_of_share(first, end, share + 1, shares);
    for (int n = start_of_share(first, end, share, shares); n < last; ++n) own(n);
  });
}

template <class T>
struct FillValues {
  T* values;
  T value;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n) const { values[n] = value; }
};

template <class T>
void fill_values(T* values, std::int64_t count, T value) {
  constexpr std::int64_t most = 1 << 30;
  for (std::int64_t at = 0; at < count; at += most)
    for_each_index(0, static_cast<int>(std::min(most, count - at)), FillValues<T>{values + at, value},
                   "ashlar::fill");
}

/// Replaces each count with the sum of those before it, and returns the total. If that is too large for an
/// int, only the total is right.
std::int64_t exclusive_scan(int* counts, std::int64_t size);

}  // namespace ashlar::detail
