// Where a rank's kernels run, and how a node's ranks divide its GPUs and its cells.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace ashlar {

/// Where a rank's kernels run, and its fields and buffers lie. "Device" means this place, whichever it is.
enum class Place : std::uint8_t { cpu, gpu };

namespace detail {

/// The same for every rank that sees one GPU, whatever number it knows it by.
using GpuId = std::array<char, 16>;

struct RankMeans {
  int node;
  GpuId gpu;
  int threads;
};

struct RankDuty {
  Place place;
  double weight;
};

/// The first rank on each GPU uses it. A node's cells go by its GPUs, and its other ranks take `cpu_percent`
/// of them, by their threads. At 100 every rank is on the CPU. An InputError if a node has no rank to spare.
std::vector<RankDuty> divide_duties(const std::vector<RankMeans>& ranks, double cpu_percent);

}  // namespace detail
}  // namespace ashlar
