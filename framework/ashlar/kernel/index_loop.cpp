#include "ashlar/kernel/index_loop.hpp"

namespace ashlar::detail {
namespace {

struct ScanCounts {
  int* counts;
  KOKKOS_FUNCTION void operator()(std::int64_t n, std::int64_t& sum, bool is_final) const {
    const int count = counts[n];
    if (is_final) counts[n] = static_cast<int>(sum);
    sum += count;
  }
};

template <class Space>
std::int64_t scan_in(const ScanCounts& kernel, std::int64_t size) {
  std::int64_t total = 0;
  Kokkos::parallel_scan(name_for_launch("ashlar::scan"),
                        Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(0, size), kernel, total);
  return total;
}

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes them
std::int64_t exclusive_scan(int* counts, std::int64_t size) {
  if (size == 0) return 0;
  if constexpr (has_gpu) {
    if (on_gpu()) return scan_in<Gpu>({counts}, size);
  }
  return scan_in<Host>({counts}, size);
}

}  // namespace ashlar::detail
