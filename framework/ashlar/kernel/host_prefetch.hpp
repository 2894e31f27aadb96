// Asks a CPU for a thin region's values all at once, ahead of a kernel that would miss on them one by one.
#pragma once

#include "ashlar/kernel/array4.hpp"

namespace ashlar::detail {

/// All components. It does nothing on a GPU, or for a region that would not stay in the cache.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_on_host([[maybe_unused]] const Array4<const double>& values,
                                                  [[maybe_unused]] const Box& region) {
#if !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
  constexpr std::int64_t most_values = 1 << 16;
  constexpr int line = 8;
  const Box cells = intersect(region, values.box());
  if (checked_build || cells.empty() || cells.num_points() * values.ncomp() > most_values) return;
  for (int n = 0; n < values.ncomp(); ++n) {
    for (int k = cells.lo()[2]; k <= cells.hi()[2]; ++k) {
      for (int j = cells.lo()[1]; j <= cells.hi()[1]; ++j) {
        for (int i = cells.lo()[0]; i < cells.hi()[0]; i += line)
          __builtin_prefetch(&values(i, j, k, n), 0, 2);
        __builtin_prefetch(&values(cells.hi()[0], j, k, n), 0, 2);
      }
    }
  }
#endif
}

}  // namespace ashlar::detail
