// Reductions over fields: each point once, exactly, and no NaN dropped.
#include "support/fields.hpp"

namespace ashlar::test {
namespace kernels {

std::int64_t count_above(const MultiFab& a, const FabArray<int>& b) {
  return ParallelReduce(
      std::tie(a, b), Sum{},
      KOKKOS_LAMBDA(int i, int j, int k, const Array4<const double>& x, const Array4<const int>& y) {
        return x(i, j, k) > y(i, j, k);
      });
}

}  // namespace kernels

TEST(Reductions, CountSharedPointsOnce) {
  const Geometry geom = unit_cube(8);
  MultiFab nodes(chopped(geom, 4), 1, 1, IndexType::node());
  nodes.set(1);
  EXPECT_EQ(nodes.sum(), 729);
  EXPECT_EQ(nodes.sum(0, geom), 512);
  FabArray<float> faces(nodes.layout(), 1, 0, IndexType::face(1));
  faces.set(-2);
  EXPECT_EQ(norm1(faces), 2 * 576);
  EXPECT_EQ(dot(faces, faces, 0, geom), 4 * 512);
}

TEST(Reductions, IgnoreRanksWithNoBox) {
  const BoxArray box(Box(0, 15), 16);
  MultiFab field(Layout(box, DistributionMapping({std::min(2, world().size() - 1)}), world()), 1, 1);
  assign_valid(field, [](const IntVect&, int) { return -2; });
  EXPECT_EQ(field.max(), -2);
  EXPECT_EQ(field.min(), -2);
  EXPECT_EQ(field.sum(), -8192);
  EXPECT_EQ(norm_inf(field), 2);
  EXPECT_EQ(norm2(field), 128);
}

TEST(Reductions, NeverDropANaN) {
  MultiFab field(chopped(unit_cube(16), 8), 1, 0);
  for (const IntVect where : {IntVect(0), IntVect(15, 3, 9), IntVect(2, 9, 4), IntVect(15)}) {
    assign_valid(field, [&](const IntVect& p, int) { return p == where ? std::nan("") : tag(p); });
    for (const double result : {field.max(), field.min(), field.sum(), norm1(field), norm2(field),
                                norm_inf(field), dot(field, field)}) {
      EXPECT_TRUE(std::isnan(result));
    }
    EXPECT_EQ(max_location(field).index, where);
    EXPECT_EQ(min_location(field).index, where);
  }
}

TEST(Reductions, SumExactlyUnderHeavyCancellation) {
  // Each cell cancels its opposite, but for one in seven, which holds a small whole number of units.
  const Box domain(0, {40, 23, 30});
  for (const int decades : {0, 15, 300}) {
    std::int64_t units = 0;
    const auto value = [&](const IntVect& p, int) {
      const double nearer = std::min(tag(p), tag(domain.hi() - p));
      if (std::fmod(nearer, 7) == 0) return tag(p) * 0x1p-70;
      return (nearer == tag(p) ? 1 : -1) * std::cos(nearer) *
             std::pow(10, decades * std::sin(nearer * nearer));
    };
    for_each_point(domain, [&](const IntVect& p) {
      units += value(p, 0) == tag(p) * 0x1p-70 ? static_cast<int>(tag(p)) : 0;
    });
    Random random(decades);
    for (const int cuts : {0, 3, 40}) {
      MultiFab field(random_layout(random, domain, cuts), 1, 1);
      assign_valid(field, value);
      EXPECT_EQ(field.sum(), static_cast<double>(units) * 0x1p-70) << decades << " decades";
    }
  }
}

TEST(Reductions, AgreeWithBruteForceAndAcrossLayouts) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(1, 14);
    const IndexType type = random.centring();
    const auto value = [](const IntVect& p, int n) { return std::round(9 * std::sin(tag(p, n))) / 7; };
    long double squares = 0;
    Extreme<double> least{1e9, 0};
    Extreme<double> most{-1e9, 0};
    for_each_point(convert(geom.domain(), type), [&](const IntVect& p) {
      squares += value(p, 1) * value(p, 1);
      if (value(p, 1) < least.value) least = {value(p, 1), p};
      if (value(p, 1) > most.value) most = {value(p, 1), p};
    });
    MultiFab field(random_layout(random, geom.domain(), 12), 2, 1, type);
    MultiFab whole(Layout(BoxArray(geom.domain(), 99), Comm(MPI_COMM_SELF)), 2, 0, type);
    assign_valid(field, value);
    assign_valid(whole, value);
    EXPECT_NEAR(norm2(field, 1), std::sqrt(squares), 1e-13);
    EXPECT_EQ(norm2(field, 1), norm2(whole, 1));
    EXPECT_EQ(field.sum(1), whole.sum(1));
    EXPECT_EQ(norm_inf(field, 1), std::max(most.value, -least.value));
    EXPECT_EQ(min_location(field, 1).value, least.value);
    EXPECT_EQ(min_location(field, 1).index, least.index);
    EXPECT_EQ(max_location(field, 1).index, most.index);
  }
}

TEST(Reductions, DotAndNormsTakeAllComponents) {
  MultiFab x(chopped(unit_cube(4), 2), 3, 1);
  MultiFab y(x.layout(), 3, 0);
  assign_valid(x, [](const IntVect&, int n) { return n == 0 ? 1 : n == 1 ? 0x1p80 : -0x1p80; });
  y.set(1);
  EXPECT_EQ(dot(x, y), 64);
  EXPECT_EQ(norm1(y), 192);
  EXPECT_EQ(norm2(y, Components::range(1, 2)), std::sqrt(128));
  EXPECT_EQ(norm_inf(x), 0x1p80);
}

TEST(Reductions, KeepNorm2WhereSquaresWouldNotFit) {
  MultiFab field(chopped(unit_cube(4), 2), 1, 0);
  for (const double value : {0x3p-1000, 0x3p1000, 0.0}) {
    field.set(value);
    EXPECT_EQ(norm2(field), 8 * value);
  }
}

TEST(Reductions, SumIntegersIn64BitsAndTakeALambda) {
  FabArray<int> counts(chopped(unit_cube(10), 4), 1, 0);
  counts.set(2'000'000'000);
  EXPECT_EQ(counts.sum(), 2'000'000'000'000);
  counts.set(70000);
  MultiFab tags(counts.layout(), 1, 0);
  assign_valid(tags, tag);
  EXPECT_EQ(kernels::count_above(tags, counts), 299);
}

}  // namespace ashlar::test
