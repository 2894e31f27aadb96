// How a block of GPU threads covers part of a box.
#pragma once

#include <algorithm>
#include <bit>

#include "ashlar/index/box.hpp"
#include "ashlar/kernel/launch.hpp"

namespace ashlar::detail {

/// A block is `threads` wide, a power of two on each axis, and each thread takes `depth` consecutive k.
struct GpuTile {
  IntVect threads;
  int depth = 1;

  KOKKOS_FUNCTION IntVect cells() const { return threads.with(2, threads[2] * depth); }
};

/// 64 x 4 x 1 threads where they fit a box of `size`. `total` is the number of cells in the whole launch:
/// threads go deep only while that leaves enough of them to fill the GPU.
inline GpuTile gpu_tile(const IntVect& size, std::int64_t total, int max_depth = 8) {
  const auto fit = [](int length, int most) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min(length, most))));
  };
  const int y_wanted = fit(size[1], 4);
  const int z_wanted = fit(size[2], 4 / y_wanted);
  const int x = fit(size[0], block_threads / (y_wanted * z_wanted));
  const int y = fit(size[1], block_threads / x);
  const int z = fit(size[2], std::min(64, block_threads / (x * y)));
  constexpr std::int64_t resident_threads = 1 << 18;
  const auto depth = std::clamp<std::int64_t>(total / resident_threads, 1, max_depth);
  return {{x, y, z}, std::min(static_cast<int>(depth), ceil_div(size[2], z))};
}

}  // namespace ashlar::detail
