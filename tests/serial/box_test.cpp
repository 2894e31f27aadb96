// Box algebra, against the sets of points that it stands for.
#include <gtest/gtest.h>

#include <cmath>

#include "support/expect.hpp"
#include "support/random_mesh.hpp"

namespace ashlar::test {

TEST(IntVect, KeepsTheBracketsOfAConstant) {
  IntVect v(1, 2, 3);
  EXPECT_EQ(v * (1 + 2), IntVect(3, 6, 9));
  EXPECT_EQ((1 + 2) * v, IntVect(3, 6, 9));
  EXPECT_EQ(v - (3 - 1), IntVect(-1, 0, 1));
}

TEST(Box, CountsPast32Bits) { EXPECT_EQ(Box(0, 1299).num_points(), 2'197'000'000); }

TEST(Box, ReversedCornersAreEmpty) {
  EXPECT_EQ(Box({3, 3, 0}, {0, 0, 5}).num_points(), 0);
  EXPECT_TRUE(convert(Box(), IndexType::node()).empty());
  EXPECT_TRUE(coarsen(Box(1, 0), 2).empty());
  EXPECT_TRUE(grow(Box(0, 3), -2).empty());
}

TEST(Box, GrowsShiftsAndConverts) {
  const Box box({-4, 0, 2}, {3, 0, 5});
  EXPECT_EQ(grow(box, {1, 0, 2}), Box({-5, 0, 0}, {4, 0, 7}));
  EXPECT_EQ(shift(box, {1, -1, 0}), Box({-3, -1, 2}, {4, -1, 5}));
  EXPECT_EQ(convert(box, IndexType::face(1)).size(), IntVect(8, 2, 4));
  EXPECT_EQ(convert(box, IndexType::edge(1)).size(), IntVect(9, 1, 5));
  EXPECT_EQ(convert(convert(box, IndexType::node()), IndexType::cell()), box);
}

TEST(Box, CoarsensDownwardsAndRefinesBack) {
  for (int i = -20; i <= 20; ++i) EXPECT_EQ(coarsen(IntVect(i), 3)[0], std::floor(i / 3.0));
  EXPECT_EQ(coarsen(Box(-3, 4), 2), Box(-2, 2));
  EXPECT_EQ(coarsen(Box(-3, 5, IndexType::node()), 2), Box(-2, 3, IndexType::node()));
  EXPECT_EQ(refine(Box(-1, 2, IndexType::face(0)), 2), Box(-2, {4, 5, 5}, IndexType::face(0)));
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Box box = convert(random.geometry(1, 9).domain(), random.centring());
    const IntVect ratio = random.vect(1, 4);
    EXPECT_EQ(coarsen(refine(box, ratio), ratio), box);
    EXPECT_TRUE(refine(coarsen(box, ratio), ratio).contains(box));
  }
}

TEST(Box, IntersectsAndSubtractsAsSetsDo) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const Box a = random.geometry(1, 9).domain();
    const Box b = random.geometry(1, 12).domain();
    std::vector<Box> rest = {a};
    detail::subtract(rest, b);
    for_each_point(grow(a, 1), [&](const IntVect& p) {
      ASSERT_EQ(intersect(a, b).contains(p), a.contains(p) && b.contains(p));
      const auto holders =
          std::count_if(rest.begin(), rest.end(), [&](const Box& box) { return box.contains(p); });
      ASSERT_EQ(holders, a.contains(p) && !b.contains(p) ? 1 : 0);
    });
  }
}

TEST(Geometry, PlacesPoints) {
  const Geometry geom(Box({-2, 0, 4}, {1, 9, 4}), {1, 0, -1}, {3, 0.7, 1}, {true, false, true});
  EXPECT_EQ(geom.position({-2, 10, 4}, IndexType::face(1)), RealVect(1.25, 0.7, 0));
  EXPECT_EQ(geom.reach(2), IntVect(2, 2, 0));
  EXPECT_EQ(Periodicity(geom).period(), IntVect(4, 0, 1));
  EXPECT_TRUE(fails_with("along y", [] { Geometry(Box(0, 3), {0, 1, 0}, {1, 1, 1}, {}); }));
}

TEST(Geometry, MirrorsASymmetricAxisToTheBitAndMeasuresOthersFromLo) {
  Random random(5);
  for (int cells = 1; cells <= 130; ++cells) {
    const double half = random.real(0.01, 10);
    const Geometry geom(Box(-7, cells - 8), {-half, 0, -half}, {half, half, 2 * half}, {});
    for (const int nodal : {0, 1}) {
      const IndexType type = nodal == 1 ? IndexType::node() : IndexType::cell();
      for (int n = -3; n < cells + nodal + 3; ++n) {
        const RealVect point = geom.position(n - 7, type);
        const double offset = n + 0.5 * (1 - nodal);
        ASSERT_EQ(point[0], -geom.position(cells + nodal - 1 - n - 7, type)[0]) << n << " of " << cells;
        ASSERT_NEAR(point[0], half * (2 * offset / cells - 1), 4e-15 * half);
        ASSERT_EQ(point[1], offset == cells ? half : offset * (half / cells));
        ASSERT_NEAR(point[2], half * (3 * offset / cells - 1), 8e-15 * half);
      }
    }
    ASSERT_EQ(geom.position(-7, IndexType::node())[0], -half);
  }
}

}  // namespace ashlar::test
