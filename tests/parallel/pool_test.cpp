// The memory pool, by what it asks of Kokkos and by the values that its blocks keep.
#include <numeric>

#include "support/allocation_log.hpp"
#include "support/fields.hpp"

namespace ashlar::test {
namespace kernels {

// Periodic with `period`, and different in each round.
KOKKOS_INLINE_FUNCTION double stamp(int i, int j, int k, int period, int round) {
  return (i + period) % period + 100 * ((j + period) % period) + 1e4 * ((k + period) % period) + 1e6 * round;
}

void put_stamps(MultiFab& field, int period, int round) {
  ParallelFor(
      field, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& u) {
        u(i, j, k) = stamp(i, j, k, period, round);
      });
}

// Adds to `faults` on the device, so that the host can run ahead of it.
void count_wrong_stamps(MultiFab& field, int period, int round, DeviceBuffer<int>& faults) {
  const auto count = faults.span();
  ParallelFor(
      field, Grow{field.nghost()}, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& u) {
        if (u(i, j, k) != stamp(i, j, k, period, round)) Kokkos::atomic_add(count.data(), 1);
      });
}

}  // namespace kernels

namespace {

using detail::Buffer;

constexpr std::size_t mebibyte = 1 << 20;

// The slab that uploads pass through.
int pinned_mebibytes() { return detail::on_gpu() ? 32 : 0; }

Layout local_mebibytes(int count) {
  return {BoxArray(Box(0, {511, 255, count - 1}), 512), Comm(MPI_COMM_SELF)};
}

}  // namespace

TEST(Pool, StopsAllocatingThoughEachRoundHasANewLayout) {
  constexpr int period = 8;
  constexpr int warm_up = 200;
  const Geometry geom = unit_cube(period);
  Random random(11);
  DeviceBuffer<int> faults(std::vector{0});
  const AllocationLog log;
  MultiFab last(random_layout(random, geom.domain(), 6), 1, 0);
  kernels::put_stamps(last, period, 0);
  std::optional<MultiFab> ballast;
  int allocations = 0;
  std::size_t most_used = 0;
  for (int round = 0; round < 1000; ++round) {
    if (round == warm_up) allocations = log.count();
    const Layout layout = random_layout(random, geom.domain(), 6);
    MultiFab field(layout, random.between(1, 3), random.vect(0, 2));
    field.copy_from(last, 0, 0, 1);
    field.fill_boundary(geom, {.comps = 0});
    kernels::count_wrong_stamps(field, period, round, faults);
    kernels::put_stamps(field, period, round + 1);
    // It is never touched, so it brings megabytes at little cost; a checked build would watch them all. No
    // pool can foresee a round that is larger than any before, so the largest are in the warm-up.
    const int most_comps = detail::checked_build ? 8 : round < warm_up ? 2500 : 2000;
    MultiFab large = MultiFab::scratch(layout, random.between(1, most_comps), 0);
    most_used = std::max(most_used, detail::state().pool->used_bytes());
    ballast = std::move(large);
    last = std::move(field);
  }
  EXPECT_EQ(faults.to_host()[0], 0);
  EXPECT_EQ(log.count(), allocations);
  EXPECT_LE(log.peak_mebibytes(), 4 * most_used / mebibyte + pinned_mebibytes() + 4);
}

TEST(Pool, HoldsNoMoreThanFieldsThatAreMadeOnceNeed) {
  const MultiFab first(local_mebibytes(1), 1, 0);  // which brings the slabs for tables
  const AllocationLog log;
  MultiFab::scratch(local_mebibytes(12), 1, 0);
  const MultiFab smaller(local_mebibytes(5), 1, 0);
  const MultiFab larger(local_mebibytes(9), 1, 0);
  EXPECT_GE(log.mebibytes(), 14);
  EXPECT_LE(log.peak_mebibytes(), 16 + pinned_mebibytes());
}

TEST(Pool, ZeroesAFieldWhoseMemoryWasAnothers) {
  for (const int mebibytes : {1, 33}) {
    const Layout layout = local_mebibytes(mebibytes);
    MultiFab(layout, 1, 0).set(7);
    const MultiFab field(layout, 1, 0);
    EXPECT_EQ(field.max(), 0);
  }
}

TEST(Pool, FreesIdleMemoryBeforeItRefuses) {
  const AllocationLog log;
  {
    const Buffer<char> dropped(8 * mebibyte, "idle");
  }
  EXPECT_EQ(log.mebibytes(), 8);
  EXPECT_TRUE(fails_with("no room", [] { device_allocate(std::size_t{1} << 50U); }));
  EXPECT_EQ(log.mebibytes(), 0);
}

// On a GPU these pass through more pinned memory than the pool has, while earlier ones are on their way.
TEST(Pool, UploadsKeepTheirValues) {
  Random random(5);
  std::vector<Buffer<int>> tables;
  for (int n = 0; n < 12; ++n) {
    std::vector<int> values(n == 0 ? 5'000'000 : random.between(1, 1'500'000));
    std::iota(values.begin(), values.end(), n);
    tables.emplace_back(values, "table");
  }
  for (int n = 0; n < 12; ++n) {
    std::vector<int> expected(tables[n].size());
    std::vector<int> values(expected.size());
    std::iota(expected.begin(), expected.end(), n);
    copy_to_host(values.data(), tables[n].data(), values.size() * sizeof(int));
    EXPECT_TRUE(values == expected) << n;
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(tables[n].data()) % 128, 0U);
  }
}

}  // namespace ashlar::test
