// ParallelFor and ParallelReduce visit each point once, whatever the box.
#include "support/fields.hpp"

namespace ashlar::test {

// nvcc allows no KOKKOS_LAMBDA in a test's own body.
namespace kernels {

void add_one(const Box& box, const Array4<int>& u) {
  ParallelFor(box, KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) += 1; });
}

void add_component_number(const Box& box, const Array4<int>& u) {
  ParallelFor(box, u.ncomp(), KOKKOS_LAMBDA(int i, int j, int k, int n) { u(i, j, k, n) += n + 1; });
}

void add_one_with_many_registers(const Box& box, const Array4<int>& u) {
  ParallelFor(
      box, KOKKOS_LAMBDA(int i, int j, int k) {
        double live[100];
        for (int m = 0; m < 100; ++m) live[m] = u(i, j, k) + m;
        for (int round = 0; round < 2 + u(i, j, k); ++round) {
          for (int m = 0; m < 100; ++m) live[m] += live[(m + 37) % 100];
        }
        double total = 0;
        for (const double value : live) total += value;
        u(i, j, k) += total > 0 ? 1 : 2;
      });
}

template <class T>
void count_in_bins(const Array4<T>& bins) {
  ParallelFor(Box(0, 31), KOKKOS_LAMBDA(int i, int, int) { Kokkos::atomic_add(&bins(i / 4, 0, 0), T{1}); });
}

std::int64_t count(const Box& box) {
  return ParallelReduce(box, Sum{}, KOKKOS_LAMBDA(int, int, int) { return 1; });
}

template <class Op>
double reduce_tags(const Box& box) {
  return ParallelReduce(
      box, Op{}, KOKKOS_LAMBDA(int i, int j, int k) { return i + 100.0 * j + 10000.0 * k; });
}

void combine(MultiFab& out, const FabArray<int>& a, const FabArray<float>& faces) {
  ParallelFor(
      std::tie(out, a, faces), Grow{{1, 0, 1}},
      KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& o, const Array4<const int>& x,
                    const Array4<const float>& y) { o(i, j, k) += x(i, j, k) + 2.0 * y(i + 1, j, k); });
}

void difference(MultiFab& faces, const MultiFab& cells) {
  ParallelFor(
      std::tie(faces, cells),
      KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& f, const Array4<const double>& u) {
        f(i, j, k) = u(i, j, k) - u(i - 1, j, k);
      });
}

}  // namespace kernels

namespace {

template <class T>
FabArray<T> one_box_each(const Box& box, int ncomp, int nghost) {
  return {Layout(BoxArray(std::vector{box}), Comm(MPI_COMM_SELF)), ncomp, nghost};
}

void expect_one_visit(const Box& box, void (*kernel)(const Box&, const Array4<int>&), int ncomp = 1,
                      int nghost = 1) {
  FabArray<int> visits = one_box_each<int>(box, ncomp, nghost);
  for (const MFIter& mfi : visits.mfiter()) kernel(box, visits.array(mfi));
  EXPECT_TRUE(
      holds(visits, [&](const MFIter&, const IntVect& p, int n) { return box.contains(p) ? n + 1 : 0; }));
}

}  // namespace

TEST(ParallelFor, VisitsEachPointOnce) {
  expect_one_visit(Box(-4, 3), kernels::add_one);
  expect_one_visit(Box({-70, 3, -50}, {60, 99, 52}), kernels::add_one);
  Random random(8);
  for (int trial = 0; trial < 40; ++trial) {
    const Box box = random.geometry(1, trial < 20 ? 4 : 40).domain();
    expect_one_visit(box, kernels::add_one);
    expect_one_visit(box, kernels::add_component_number, 3);
  }
}

TEST(ParallelFor, SkipsAnEmptyBox) {
  FabArray<int> visits = one_box_each<int>(Box(0, 3), 1, 0);
  for (const MFIter& mfi : visits.mfiter()) kernels::add_one(Box({3, 0, 3}, {0, 3, 0}), visits.array(mfi));
  EXPECT_EQ(visits.max(), 0);
}

TEST(ParallelFor, CoversLongThinBoxes) {
  for (int axis = 0; axis < 3; ++axis) {
    const Box box(0, IntVect::unit(axis) * 199'999);
    expect_one_visit(box, kernels::add_one, 1, 0);
    expect_one_visit(box, kernels::add_one_with_many_registers, 1, 0);
  }
}

TEST(ParallelFor, KeepsAtomicsRight) {
  const auto check = [](auto bins) {
    for (const MFIter& mfi : bins.mfiter()) kernels::count_in_bins(bins.array(mfi));
    EXPECT_TRUE(holds(bins, [](const MFIter&, const IntVect&, int) { return 4096; }));
  };
  check(one_box_each<int>(Box(0, {7, 0, 0}), 1, 0));
  check(one_box_each<double>(Box(0, {7, 0, 0}), 1, 0));
}

TEST(ParallelFor, FusesFieldsOfAnyTypeAndCentring) {
  Random random(9);
  for (int trial = 0; trial < 10; ++trial) {
    const Layout layout = random_layout(random, random.geometry(1, 30).domain(), 20);
    MultiFab out(layout, 1, 2);
    FabArray<int> a(layout, 1, 1);
    FabArray<float> faces(layout, 1, 1, IndexType::face(0));
    assign(a, [](const MFIter& mfi, const IntVect&, int) { return mfi.index(); });
    assign(faces, [](const MFIter&, const IntVect& p, int) { return tag(p); });
    out.set(0);
    kernels::combine(out, a, faces);
    EXPECT_TRUE(holds(out, [](const MFIter& mfi, const IntVect& p, int) {
      return grow(mfi.validbox(), {1, 0, 1}).contains(p) ? mfi.index() + 2 * (tag(p) + 1) : 0;
    }));
    EXPECT_TRUE(fails_with("a field has (0,0,0)",
                           [&] { kernels::combine(out, FabArray<int>(layout, 1, 0), faces); }));
  }
}

TEST(ParallelFor, NeedsGhostsToReachCellsFromFaces) {
  MultiFab faces(chopped(unit_cube(6), 4), 1, 0, IndexType::face(0));
  MultiFab cells(faces.layout(), 1, {1, 0, 0});
  assign(cells, [](const MFIter&, const IntVect& p, int) { return tag(p); });
  kernels::difference(faces, cells);
  EXPECT_TRUE(holds(faces, [](const MFIter&, const IntVect&, int) { return 1; }));
  EXPECT_TRUE(fails_with("needs (1,0,0) ghost layers on cells",
                         [&] { kernels::difference(faces, MultiFab(faces.layout(), 1, 0)); }));
}

TEST(ParallelReduce, AgreesWithALoop) {
  Random random(10);
  for (int trial = 0; trial < 30; ++trial) {
    const Box box = random.geometry(1, trial < 10 ? 3 : 70).domain();
    double sum = 0;
    for_each_point(box, [&](const IntVect& p) { sum += tag(p); });
    EXPECT_EQ(kernels::count(box), box.num_points());
    EXPECT_EQ(kernels::reduce_tags<Sum>(box), sum);
    EXPECT_EQ(kernels::reduce_tags<Min>(box), tag(box.lo()));
    EXPECT_EQ(kernels::reduce_tags<Max>(box), tag(box.hi()));
  }
  EXPECT_EQ(kernels::count(Box()), 0);
  EXPECT_EQ(kernels::reduce_tags<Max>(Box()), -std::numeric_limits<double>::infinity());
}

TEST(ParallelReduce, CountsPast32Bits) {
  if (world().size() > 1) GTEST_SKIP() << "it involves no other rank";
  EXPECT_EQ(kernels::count(Box(0, 1299)), 2'197'000'000);
}

}  // namespace ashlar::test
