// Fields, buffers, raw memory and Kokkos's Views, mixed on the same data.
#include <numeric>

#include "support/fields.hpp"

namespace ashlar::test {

// It owns device memory, so it has a destructor.
struct Squares {
  DeviceBuffer<int> owned{std::vector{0, 1, 4, 9}};
  DeviceSpan<const int> values = owned.span();
  KOKKOS_FUNCTION int operator()(int n) const { return values[n % 4]; }
};

}  // namespace ashlar::test

template <>
inline constexpr bool ashlar::safe_on_device<ashlar::test::Squares> = true;

namespace ashlar::test {
namespace kernels {

void add_index(const DeviceSpan<double>& values) {
  ParallelFor(
      Box(0, {static_cast<int>(values.size()) - 1, 0, 0}),
      KOKKOS_LAMBDA(int i, int, int) { values[i] += i; });
}

void write_tags(const Array4<double>& u) {
  ParallelFor(
      u.box(), u.ncomp(),
      KOKKOS_LAMBDA(int i, int j, int k, int n) { u(i, j, k, n) = i + 100 * j + 10000 * k + 1000000 * n; });
}

template <class Table>
std::int64_t sum_of_ten(const Table& owner) {
  const auto table = borrow(owner);
  return ParallelReduce(Box(0, {9, 0, 0}), Sum{}, KOKKOS_LAMBDA(int i, int, int) { return table(i); });
}

// A Kokkos kernel of the user's own, between two of Ashlar's, with no wait.
template <class Space>
void negate_through_a_view(const Array4<double>& u) {
  const auto view = kokkos_view<typename Space::memory_space>(u);
  const IntVect lo = u.box().lo();
  Kokkos::parallel_for(
      Kokkos::RangePolicy<Space>(0, view.extent(0)), KOKKOS_LAMBDA(int x) {
        for (int n = 0; n < u.ncomp(); ++n) view(x, 2, 1, n) = -u(lo + IntVect(x, 2, 1), n);
      });
}

}  // namespace kernels

TEST(DeviceBuffer, CopiesAreOrderedWithKernels) {
  DeviceBuffer<double> buffer(std::vector(5, 10.0));
  kernels::add_index(buffer.span());
  buffer.copy_from_host(std::array{-1.0, -2.0}, 3);
  const DeviceBuffer<double> moved = std::move(buffer);
  EXPECT_EQ(moved.to_host(), (std::vector<double>{10, 11, 12, -1, -2}));
  std::array<double, 3> part{};
  moved.copy_to_host(part, 1);
  EXPECT_EQ(part, (std::array<double, 3>{11, 12, -1}));
  EXPECT_TRUE(fails_with("3 value(s) from element 3, and it has 5", [&] { moved.copy_to_host(part, 3); }));
  EXPECT_TRUE(DeviceBuffer<int>().to_host().empty());
}

TEST(DeviceMemory, BecomesAnArray4) {
  const Box box({-2, 3, 1}, {1, 5, 2});
  std::vector<double> host(box.num_points() * 2);
  const std::size_t bytes = host.size() * sizeof(double);
  auto* const first = static_cast<double*>(device_allocate(bytes));
  auto* const second = static_cast<double*>(device_allocate(bytes));
  const Array4<double> u(first, box, 2);
  kernels::write_tags(u);
  copy_on_device(second, u.data(), bytes);
  device_free(first);
  copy_to_host(host.data(), second, bytes);
  device_free(second);
  EXPECT_EQ(host[3 + 2 * u.stride(1) + u.stride(2) + u.stride(3)], tag(box.hi(), 1));
  EXPECT_EQ(host[0], tag(box.lo()));
  EXPECT_TRUE(fails_with("already free", [&] { device_free(second); }));
  device_free(device_allocate(0));
}

TEST(KokkosView, SharesAFieldsMemoryAndStream) {
  MultiFab field(chopped(unit_cube({6, 4, 4}), {3, 4, 4}), 2, 1);
  for (const MFIter& mfi : field.mfiter()) {
    kernels::write_tags(field.array(mfi));
    if (detail::on_gpu()) {
      kernels::negate_through_a_view<Kokkos::DefaultExecutionSpace>(field.array(mfi));
    } else {
      kernels::negate_through_a_view<Kokkos::DefaultHostExecutionSpace>(field.array(mfi));
    }
  }
  field.scale(2);
  EXPECT_TRUE(holds(field, [](const MFIter& mfi, const IntVect& p, int n) {
    return (mfi.validbox().contains(p) ? 2 : 1) * (p[1] == 1 && p[2] == 0 ? -1 : 1) * tag(p, n);
  }));
}

TEST(Borrow, TakesViewsAndDeclaredTypesIntoKernels) {
  const Squares squares;
  EXPECT_EQ(kernels::sum_of_ten(squares), 2 * 14 + 1);

  const Kokkos::View<int*, Kokkos::HostSpace> host("host", 10);
  std::iota(host.data(), host.data() + 10, 1);
  const auto device =
      Kokkos::create_mirror_view_and_copy(Kokkos::DefaultExecutionSpace::memory_space(), host);
  EXPECT_EQ(detail::on_gpu() ? kernels::sum_of_ten(device) : kernels::sum_of_ten(host), 55);
  if constexpr (detail::has_gpu) {
    EXPECT_TRUE(fails_with("this rank's kernels run on",
                           [&] { detail::on_gpu() ? void(borrow(host)) : void(borrow(device)); }));
  }
}

TEST(Comm, SplitsIntoGroupsThatWorkApart) {
  const int group = world().rank() % 2;
  const Comm half = world().split(group);
  EXPECT_EQ(half.size(), (world().size() + 1 - group) / 2);
  MultiFab field(Layout(BoxArray(Box(0, 7 + group), 3), half), 1, 0);
  field.set(1);
  EXPECT_EQ(field.sum(), group == 0 ? 512 : 729);
}

}  // namespace ashlar::test
