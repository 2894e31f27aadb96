// A checked build against planted faults, and against right code that resembles them.
#include "ashlar/driver/refill.hpp"
#include "support/fields.hpp"

#ifdef ASHLAR_CHECKED

namespace ashlar::test {
namespace kernels {

// `T` is const or not: a read through a writable view must be found too.
template <class T>
void read_at(const Box& box, const Array4<double>& out, const Array4<T>& in, const IntVect offset,
             int comp = 0) {
  ParallelFor(
      box, KOKKOS_LAMBDA(int i, int j, int k) { out(i, j, k) = in(IntVect(i, j, k) + offset, comp); },
      "planted");
}

template <class T>
void add_at(const Box& box, const Array4<T>& u, const IntVect offset) {
  ParallelFor(box, KOKKOS_LAMBDA(int i, int j, int k) { u(IntVect(i, j, k) + offset) += 1; }, "adding");
}

void sum_behind(const Array4<double>& u) {
  ParallelFor(
      Box({1, 0, 0}, u.box().hi()), KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) += u(i - 1, j, k); });
}

void overrun(const DeviceSpan<int>& span) {
  ParallelFor(Box(0, {3, 0, 0}), KOKKOS_LAMBDA(int i, int, int) { span[i] = 1; }, "overrun");
}

void reach_too_far(MultiFab& field, const Geometry& geom) {
  Stencil<1>(field, Walls(geom))
      .advance(1, KOKKOS_LAMBDA(const Stencil<1>::Point& u) { return u(0, 2, 0); }, "wide");
}

void use_a_missing_face(MultiFab& field, const Geometry& geom, int axis, int n) {
  using Faces = Stencil<1, 1, 0, 1>;
  Faces(field, Walls(geom))
      .advance(
          1, KOKKOS_LAMBDA(const Faces::Point& u) { return u.face_coefficient(axis, Side::hi, n); }, "faces");
}

}  // namespace kernels

// One rank's own fields, so that a fault leaves no other rank waiting.
struct Checked : testing::Test {
  Geometry geom{Box(0, 7), {0, 0, 0}, {1, 1, 1}, {true, true, false}};
  Layout layout{BoxArray(geom.domain(), 4), Comm(MPI_COMM_SELF)};
  MultiFab u{layout, 2, 1};
  MultiFab out{layout, 1, 0};

  void SetUp() override {
    if (world().all_reduce(detail::on_gpu() ? 1 : 0, Max{}) == 1)
      GTEST_SKIP() << "the checks are made on the CPU";
  }

  template <class T = const double>
  void read(const IntVect& offset, int comp = 0) {
    for (const MFIter& mfi : u.mfiter())
      kernels::read_at<T>(mfi.validbox(), out.array(mfi), u.array(mfi), offset, comp);
  }

  void change(const Box& cells) {
    for (const MFIter& mfi : u.mfiter()) kernels::add_at(intersect(mfi.validbox(), cells), u.array(mfi), 0);
  }
};

TEST_F(Checked, ReportsAnIndexOutOfBounds) {
  u.set(0);
  EXPECT_TRUE(fails_with("kernel planted used index (5,", [&] { read({2, 0, 0}); }));
  EXPECT_TRUE(
      fails_with("component 2, outside its array of cells (-1,-1,-1)..(4,4,4) with 2", [&] { read(0, 2); }));
  DeviceBuffer<int> three(3);
  EXPECT_TRUE(fails_with("kernel overrun used index 3, outside its span of 3",
                         [&] { kernels::overrun(three.span()); }));
  EXPECT_TRUE(
      fails_with("kernel wide used offset (0,2,0)", [&] { kernels::reach_too_far(out, unit_cube(8)); }));
  EXPECT_TRUE(fails_with("kernel faces used component 1 of a face across axis 2",
                         [&] { kernels::use_a_missing_face(out, unit_cube(8), 2, 1); }));
  EXPECT_TRUE(
      fails_with("a face across axis 3", [&] { kernels::use_a_missing_face(out, unit_cube(8), 3, 0); }));
}

TEST_F(Checked, ReportsAGhostThatWasNeverFilled) {
  EXPECT_TRUE(fails_with("kernel planted read ghost (-1,", [&] { read({-1, 0, 0}); }));
  EXPECT_TRUE(fails_with("never filled", [&] { read<double>({-1, 0, 0}); }));
  u.fill_boundary(geom, {.comps = 0, .faces_only = true});
  read({-1, 0, 0});
  EXPECT_TRUE(fails_with("component 1, of the box of cells (0,0,0)..(3,3,3), which was never",
                         [&] { read({-1, 0, 0}, 1); }));
  EXPECT_TRUE(fails_with("never filled", [&] { read({1, 1, 0}); }));
  EXPECT_TRUE(fails_with("never filled", [&] { read({0, 0, 1}); }));
  u.fill_boundary(Walls(geom).set(Wall::odd()), 0);
  read(1, 1);
}

TEST_F(Checked, GoesOnAfterTheDriverHasLookedAtTheGhosts) {
  u.fill_boundary(geom);
  EXPECT_EQ(detail::Refill({{u, {"a", "b"}}}, geom).changed_ghosts(), "");
  EXPECT_TRUE(fails_with("never filled", [&] { read({0, 0, 1}); }));
}

TEST_F(Checked, ReportsAGhostWhoseSourceChanged) {
  const Walls walls = Walls(geom).set(Wall::odd());
  u.fill_boundary(walls, 0);
  change(Box({3, 5, 7}, {3, 5, 7}));
  read({1, 0, 0});
  read({0, -1, 0});
  read({-1, 0, 0}, 1);
  EXPECT_TRUE(
      fails_with("ghost (3,5,7), component 0, of the box of cells (4,4,4)..(7,7,7) after its source changed",
                 [&] { read({-1, 0, 0}); }));
  EXPECT_TRUE(fails_with("ghost (3,5,8)", [&] { read<double>({0, 0, 1}); }));
  u.fill_boundary(walls, 0);
  read({-1, 0, 1});
  u.copy_from(MultiFab(layout, 2, 0));
  EXPECT_TRUE(fails_with("after its source changed", [&] { read({-1, 0, 0}); }));
}

TEST_F(Checked, ReportsGhostsThatWereSetAndThenLeftBehind) {
  u.set(0);
  read({1, 0, 0});
  u.set([](double x, double, double) { return x; }, geom);
  EXPECT_TRUE(fails_with("ghost (4,", [&] { read({1, 0, 0}); }));
  // Those beyond a wall may be set once and for all.
  u.fill_boundary(geom);
  change(geom.domain());
  u.fill_boundary(geom);
  read({0, 0, 1});
}

TEST_F(Checked, SeesAGhostSetByAKernelOfTheUsersOwn) {
  const MFIter mfi = u.mfiter().begin();
  const Array4<double> array = u.array(mfi);
  Kokkos::parallel_for(Kokkos::RangePolicy<detail::Host>(0, 1), [=](int) { array(0, 0, -1) = 0; });
  EXPECT_NO_THROW(kernels::read_at<const double>(Box(0, 0), out.array(mfi), array, {0, 0, -1}));
}

TEST_F(Checked, ReportsAChangeOnAnotherRankAtTheNextCollectiveCall) {
  if (world().size() == 1) GTEST_SKIP() << "it needs two ranks";
  const Layout pair(BoxArray(geom.domain(), {4, 8, 8}), DistributionMapping({0, 1}), world());
  u = MultiFab(pair, 1, 1);
  out = MultiFab(pair, 1, 0);
  u.fill_boundary(geom);
  read({-1, 0, 0});
  change(geom.domain());
  u.fill_boundary(geom);
  change(Box({3, 5, 6}, {3, 5, 6}));
  read({-1, 0, 0});
  EXPECT_TRUE(fails_with("kernel planted read ghost (3,5,6)", [&] { u.sum(); }));
}

TEST_F(Checked, AllowsUpdatingEachBoxInPlaceAfterReadingItsGhosts) {
  const auto sweep = [&](bool read_again) {
    u.fill_boundary(geom);
    for (const MFIter& mfi : u.mfiter()) {
      kernels::read_at<double>(mfi.validbox(), out.array(mfi), u.array(mfi), {-1, 0, 0});
      kernels::add_at(mfi.validbox(), u.array(mfi), 0);
      if (read_again) kernels::read_at<double>(mfi.validbox(), out.array(mfi), u.array(mfi), {-1, 0, 0});
    }
  };
  sweep(false);
  EXPECT_EQ(out.sum(), 0);
  EXPECT_TRUE(fails_with("after its source changed", [&] { sweep(true); }));
}

TEST_F(Checked, AllowsAddingToGhostsOnlyOnceTheyAreSet) {
  const auto check = [&](auto field) {
    const auto deposit = [&] {
      for (const MFIter& mfi : field.mfiter()) kernels::add_at(mfi.validbox(), field.array(mfi), {1, 0, 0});
    };
    EXPECT_TRUE(fails_with("kernel adding read ghost (4,", deposit));
    field.set(0);
    field.fill_boundary(geom);
    field.set(0);
    deposit();
    deposit();
    field.sum_boundary(geom);
    EXPECT_EQ(field.sum(), 2 * 512);
  };
  check(MultiFab(layout, 1, 1));
  check(FabArray<float>(layout, 1, 1));
  check(FabArray<int>(layout, 1, 1));
}

TEST_F(Checked, ReportsTheHostReadingDeviceDataButThroughTheRawPointer) {
  u.set(3);
  const Array4<double> array = u.array(u.mfiter().begin());
  EXPECT_TRUE(fails_with("host code used index (1,2,3) of device data", [&] { array(1, 2, 3); }));
  DeviceBuffer<int> buffer(3);
  EXPECT_TRUE(fails_with("host code used element 1 of device data", [&] { buffer.span()[1]; }));
  ScratchFab<int> scratch(Box(0, 1));
  EXPECT_TRUE(fails_with("of device data", [&] { scratch.array()(0, 0, 0); }));
  EXPECT_EQ(array.data()[5], 3);
}

TEST_F(Checked, GivesAKernelThatDependsOnOrderAnotherAnswer) {
  MultiFab row(Layout(BoxArray(Box(0, {63, 0, 0}), 64), layout.comm()), 1, 0);
  row.set(1);
  kernels::sum_behind(row.array(row.mfiter().begin()));
  // From left to right, one thread would count up to 64, and each of several through its whole share.
  EXPECT_LE(row.max(), 3);
}

}  // namespace ashlar::test

#endif
