// Gathers, sums over axes and several reductions at once, against brute force.
#include "support/fields.hpp"

namespace ashlar::test {
namespace kernels {

std::tuple<double, int, float, std::int64_t, double, double> mixed_reductions(const MultiFab& a,
                                                                              const FabArray<int>& b,
                                                                              const Geometry& geom) {
  return ParallelReduce(
      std::tie(a, b), geom, ReduceOps<Sum, Min, Max, Sum, Min, Sum>{},
      KOKKOS_LAMBDA(int i, int j, int k, Array4<const double> x, Array4<const int> y) {
        return std::make_tuple(x(i, j, k), y(i, j, k), static_cast<float>(x(i, j, k)), y(i, j, k), x(i, j, k),
                               x(i, j, k) * y(i, j, k));
      });
}

std::tuple<double, int, std::int64_t> range_of_i(const Box& box) {
  return ParallelReduce(
      box, ReduceOps<Min, Max, Sum>{},
      KOKKOS_LAMBDA(int i, int, int) { return std::make_tuple(0.5 * i, i, i < 0); });
}

HostFab<double> profile_of_products(const MultiFab& a, const FabArray<int>& b) {
  return sum_to_line(
      std::tie(a, b), 1, KOKKOS_LAMBDA(int i, int j, int k, Array4<const double> x, Array4<const int> y) {
        return x(i, j, k) * y(i, j, k);
      });
}

}  // namespace kernels

TEST(Gather, BringsEachPointFromItsOwner) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Box domain = random.geometry(1, 9).domain();
    FabArray<int> field(random_layout(random, domain, 10), 3, 1, random.centring());
    const BoxArray& boxes = field.layout().boxes();
    const auto owner = [&](const IntVect& p) { return boxes.intersecting(Box(p, p, field.type())).front(); };
    assign(field, [&](const MFIter& mfi, const IntVect& p, int n) {
      return mfi.validbox().contains(p) && mfi.index() == owner(p) ? tag(p, n) : unset;
    });
    const Box region = intersect(convert(domain, field.type()), shift(grow(domain, 1), random.vect(-2, 2)));
    const int root = random.between(0, world().size() - 1);
    const HostFab<int> all = gather(field, region);
    const HostFab<int> last = gather(field, region, {.comps = 2, .root = root});
    ASSERT_EQ(all.values().size(), 3 * region.num_points());
    ASSERT_EQ(last.values().size(), world().rank() == root ? region.num_points() : 0);
    for_each_point(region, [&](const IntVect& p) { EXPECT_EQ(all(p, 1), tag(p, 1)); });
    for_each_point(last.box(), [&](const IntVect& p) { EXPECT_EQ(last(p), tag(p, 2)); });

    const HostFab<int> line = gather_line(field, 1, domain.hi().with(1, 99), {.comps = 0});
    ASSERT_EQ(line.values().size(), convert(domain, field.type()).size()[1]);
    EXPECT_EQ(line.values().front(), tag(domain.hi().with(1, domain.lo()[1])));
  }
}

TEST(Gather, RefusesWhatIsNotThere) {
  const MultiFab field(chopped(unit_cube(4), 2), 1, 1);
  EXPECT_TRUE(fails_with("boxes holds (0,0,4)", [&] { gather(field, Box(0, {3, 3, 4})); }));
  EXPECT_TRUE(fails_with("the root is 99", [&] { gather(field, Box(0, 1), {.root = 99}); }));
  EXPECT_TRUE(fails_with("component 0 at (2,0,0)", [&] { gather(field, Box(0, 1))(2, 0, 0); }));
}

TEST(AxisSums, AreExactAndCountSharedPointsOnce) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const Geometry small = random.geometry(1, 7);
    const Geometry geom = refine(small, {seed % 4 == 0 ? 60 : 1, 1, 1});
    const int decades = std::array{0, 20, 307}[seed % 3];
    const auto value = [&](const IntVect& index, int n) {
      const double t = tag(wrapped(index, geom), n);
      if (seed % 5 == 4 && std::fmod(t, 37) == 0) return HUGE_VAL * std::sin(t);
      return std::fmod(t, 11) == 0 ? 0
                                   : std::cos(t) * std::pow(10, decades * (1.05 * std::sin(t * t) - 0.05));
    };
    MultiFab field(random_layout(random, geom.domain(), 10, seed % 2 == 0), 2, 1, random.centring());
    assign_valid(field, value);
    const BoxArray& boxes = field.layout().boxes();
    for (int which = 0; which < 6; ++which) {
      const int axis = which % 3;
      const IntVect kept = which < 3 ? IntVect::unit(axis) : 1 - IntVect::unit(axis);
      const HostFab<double> sums =
          which < 3 ? sum_to_line(field, axis, 1, geom) : sum_to_plane(field, axis, 1, geom);
      const Box bounds = convert(boxes.bounds(), field.type());
      ASSERT_EQ(sums.box(), Box(kept * bounds.lo(), kept * bounds.hi(), field.type()));
      HostFab<detail::ExactSum> exact(sums.box());
      HostFab<int> seen(convert(geom.domain(), field.type()));
      for (const Box& box : boxes) {
        for_each_point(convert(box, field.type()), [&](const IntVect& p) {
          if (seen(kept * p + (1 - kept) * wrapped(p, geom))++ == 0) exact(kept * p).add(value(p, 1));
        });
      }
      for_each_point(sums.box(), [&](const IntVect& p) {
        EXPECT_EQ(detail::cat(sums(p)), detail::cat(exact(p).rounded())) << "seed " << seed << ' ' << which;
      });
    }
  }
}

TEST(AxisSums, AndGathersOutgrowTheirBuffers) {
  const Geometry geom = unit_cube({1030, 512, 2});
  MultiFab field(chopped(geom, {700, 300, 2}), 1, 0);
  assign_valid(field, [](const IntVect& p, int) { return p[2] == 0 ? p[0] + 1030 * p[1] : 0.25; });
  const HostFab<double> plane = sum_to_plane(field, 2);
  const HostFab<double> whole = gather(field, geom.domain(), {.root = 0});
  int wrong = 0;
  for (int n = 0; n < 1030 * 512; ++n) {
    wrong += plane.values()[n] != n + 0.25;
    if (world().rank() == 0) wrong += whole.values()[n] + whole.values()[n + 1030 * 512] != n + 0.25;
  }
  EXPECT_EQ(wrong, 0);
}

TEST(AxisSums, TakeAKernel) {
  MultiFab a(chopped(unit_cube({4, 3, 3}), 2), 1, 0);
  FabArray<int> b(a.layout(), 1, 0);
  assign_valid(a, [](const IntVect& p, int) { return std::array{0x1p200, 0.5, -0x1p200}[p[2]]; });
  assign_valid(b, [](const IntVect& p, int) { return p[1]; });
  EXPECT_EQ(kernels::profile_of_products(a, b).values(), (std::vector<double>{0, 2, 4}));
  EXPECT_EQ(sum_to_plane(b, 0)(0, 2, 1), 8);
  EXPECT_TRUE(fails_with("must be 0, 1 or 2", [&] { sum_to_line(a, 3); }));
}

TEST(ReduceOps, GiveTheBitsOfSingleReductions) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(1, 12);
    MultiFab a(random_layout(random, geom.domain(), 6), 2, 1, random.centring());
    FabArray<int> b(a.layout(), 1, 0, a.type());
    const auto whole = [&](const IntVect& p, int) { return std::round(2e9 * std::sin(tag(p))); };
    const auto real = [&](const IntVect& p) {
      return (std::sin(tag(p)) + seed % 3 - 1) * std::exp(p[0] * 4);
    };
    assign_valid(a, [&](const IntVect& p, int n) { return real(p) * (n == 0 ? 1 : whole(p, 0)); });
    assign_valid(b, whole);
    EXPECT_EQ(kernels::mixed_reductions(a, b, geom),
              std::tuple(a.sum(0, geom), b.min(0, geom), static_cast<float>(a.max(0, geom)), b.sum(0, geom),
                         a.min(0, geom), a.sum(1, geom)));
  }
  EXPECT_EQ(kernels::range_of_i(Box({-3, 0, 0}, {300, 4, 1})), std::tuple(-1.5, 300, 30));
  EXPECT_EQ(kernels::range_of_i(Box()), std::tuple(HUGE_VAL, std::numeric_limits<int>::min(), 0));
}

TEST(ReduceOps, NeverDropANaN) {
  FabArray<float> field(chopped(unit_cube(8), 4), 1, 0);
  for (const double nan : {std::nan(""), -std::nan("")}) {
    assign_valid(field, [&](const IntVect& p, int) { return p == IntVect(7, 2, 5) ? nan : tag(p); });
    const auto [least, greatest, total] = detail::min_max_sum(field);
    EXPECT_TRUE(std::isnan(least) && std::isnan(greatest) && std::isnan(total));
  }
}

}  // namespace ashlar::test
