// Keeps particles that are near in space near in memory. No result depends on their order.
#include <numeric>

#include "ashlar/kernel/index_loop.hpp"
#include "ashlar/particles/particle_store.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* sort_label = "ashlar::sort_particles";

// A counting sort. With no `order` it counts each cell's particles, and with one it hands out their places.
struct TakePlaces {
  ParticleArrays arrays;
  int* next_in_cell;
  int* order;
  bool is_alone;  // An atomic operation takes a CPU several times as long.

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int n) const {
    const Home& home = arrays.home(n);
    int* const next = next_in_cell + home.place_of(home.measure.cell_at(arrays.position(n)));
    if (order == nullptr && !is_alone) return Kokkos::atomic_inc(next);
    const int place = is_alone ? (*next)++ : Kokkos::atomic_fetch_add(next, 1);
    if (order != nullptr) order[place] = n;
  }
};

// About how many rows of cells lie between neighbours in memory.
struct SampleDisorder {
  static constexpr int samples = 1024;
  static constexpr int far = 64;

  ParticleArrays arrays;
  int size;
  int* distances;

  KOKKOS_FUNCTION void operator()(int sample) const {
    const int stride = (size - 1) / samples;
    const int n = sample * stride + static_cast<int>(sample * 2654435761U % stride);
    const CellMeasure& measure = arrays.home(n).measure;
    const IntVect offset = measure.cell_at(arrays.position(n + 1)) - measure.cell_at(arrays.position(n));
    const IntVect gap = min(max(offset, -offset), 8 * far);
    const int rows = gap[0] / 8 + gap[1] + gap[2] + (arrays.tags[n] == arrays.tags[n + 1] ? 0 : far / 8);
    distances[sample] = rows < far ? rows : far;
  }
};

constexpr int fewest_worth_sorting = 1 << 14;

double disorder_of(const ParticleStore& store) {
  std::array<int, SampleDisorder::samples> distances{};
  const Buffer<int> sampled(distances.size(), sort_label, Memory::scratch);
  for_each_index(0, SampleDisorder::samples,
                 SampleDisorder{store.arrays(), store.columns.size(), sampled.data()}, sort_label);
  copy_to_host(distances.data(), sampled.data(), sizeof(distances));
  return std::accumulate(distances.begin(), distances.end(), 0.0) / SampleDisorder::samples;
}

}  // namespace

void sort_by_cell(ParticleStore& store) {
  const int size = store.columns.size();
  store.disorder_paid = 0;
  if (size < 2) return;
  const std::int64_t cells = store.mesh.local_cells();
  const Buffer<int> next_in_cell(cells, sort_label, Memory::scratch);
  const Buffer<int> order(size, sort_label, Memory::scratch);
  const bool is_alone = !on_gpu() && state().threads == 1;
  fill_values(next_in_cell.data(), cells, 0);
  for_each_index(0, size, TakePlaces{store.arrays(), next_in_cell.data(), nullptr, is_alone}, sort_label);
  exclusive_scan(next_in_cell.data(), cells);
  for_each_index(0, size, TakePlaces{store.arrays(), next_in_cell.data(), order.data(), is_alone},
                 sort_label);
  store.columns.reorder(order.data());
  if (size >= fewest_worth_sorting) store.least_disorder = disorder_of(store);
}

void sort_if_worthwhile(ParticleStore& store) {
  const int size = store.columns.size();
  if (size < fewest_worth_sorting) return;
  store.disorder_paid += std::max(disorder_of(store) - store.least_disorder, 0.0);
  const double cost_of_a_sort = 60 * (1 + 0.125 * static_cast<double>(store.mesh.local_cells()) / size);
  if (store.disorder_paid < cost_of_a_sort) return;
  // It only saves time, so a rank that has no room for it goes on without.
  attempt([&] { sort_by_cell(store); });
}

}  // namespace ashlar::detail
