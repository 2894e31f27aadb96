// Searches, complements and changes of resolution, compared with brute force.
#include "ashlar/mesh/cover.hpp"

#include <gtest/gtest.h>

#include "support/expect.hpp"
#include "support/random_mesh.hpp"

namespace ashlar::test {
namespace {

int boxes_that_hold(const BoxArray& boxes, const IntVect& cell) {
  return static_cast<int>(std::ranges::count_if(boxes, [&](const Box& box) { return box.contains(cell); }));
}

}  // namespace

TEST(Complement, HoldsEachUncoveredCellOnce) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(1, 8);
    const BoxArray boxes = random.boxes(geom.domain(), 30, true);
    const Box region(geom.domain().lo() + random.vect(-4, 3), geom.domain().hi() + random.vect(-3, 4));
    const bool wraps = random.coin();
    const BoxArray rest = wraps ? complement(boxes, region, geom) : complement(boxes, region);
    int wrong = 0;
    for_each_point(grow(region, 1), [&](const IntVect& p) {
      const bool uncovered = region.contains(p) && boxes_that_hold(boxes, wraps ? wrapped(p, geom) : p) == 0;
      wrong += boxes_that_hold(rest, p) != (uncovered ? 1 : 0) ? 1 : 0;
    });
    ASSERT_EQ(wrong, 0) << "seed " << seed;
  }
}

TEST(Complement, OfAChequerboardIsTheOtherColour) {
  const Box domain(0, 255);
  std::vector<Box> black;
  for (const Box& box : BoxArray(domain, 8)) {
    if ((box.lo()[0] + box.lo()[1] + box.lo()[2]) % 16 == 0) black.push_back(box);
  }
  const BoxArray white = complement(BoxArray(black), domain);
  EXPECT_EQ(white.size(), black.size());
  EXPECT_EQ(complement(white, domain).num_cells(), domain.num_points() / 2);
  EXPECT_EQ(complement(BoxArray(domain, 8), domain).size(), 0);
  EXPECT_TRUE(fails_with("must be a box of cells",
                         [&] { std::ignore = complement(white, convert(domain, IndexType::node())); }));
}

TEST(BoxSearch, FindsSmallBoxesThatLieFarApart) {
  Random random(1);
  std::vector<Box> list;
  for (int n = 0; n < 500; ++n) {
    const IntVect lo =
        random.vect(-1, 1) * 500'000'000 + IntVect(3 * n, random.between(0, 9), random.between(0, 9));
    list.emplace_back(lo, lo + random.vect(0, 2));
  }
  const BoxArray boxes(list);
  for (const Box& box : list) {
    const Box region = grow(box, random.coin() ? random.vect(0, 9) : random.vect(0, 500'000'000));
    std::vector<int> expected;
    for (int b = 0; b < boxes.size(); ++b) {
      if (!intersect(list[b], region).empty()) expected.push_back(b);
    }
    ASSERT_EQ(boxes.intersecting(region), expected);
  }
}

TEST(Resolution, BoxesAndGeometriesCoverTheSameSpace) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const Geometry coarse = random.geometry(1, 6);
    const BoxArray boxes = random.boxes(coarse.domain(), 10, true);
    const IntVect ratio = random.vect(1, 4);
    const Geometry fine = refine(coarse, ratio);
    const BoxArray refined = refine(boxes, ratio);
    EXPECT_EQ(coarsen(refined, ratio), boxes);
    EXPECT_EQ(coarsen(fine, ratio).domain(), coarse.domain());
    EXPECT_EQ(refined.num_cells(), boxes.num_cells() * ratio.product());
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_EQ(fine.is_periodic(axis), coarse.is_periodic(axis));
      for (int b = 0; b < boxes.size(); ++b) {
        EXPECT_NEAR(fine.position(refined[b].hi() + 1, IndexType::node())[axis],
                    coarse.position(boxes[b].hi() + 1, IndexType::node())[axis], 1e-14);
      }
    }
  }
}

TEST(Resolution, RefusesWhatCannotBeExact) {
  const BoxArray boxes(Box(0, 11), 6);
  EXPECT_TRUE(fails_with("does not hold whole coarse cells", [&] { std::ignore = coarsen(boxes, 4); }));
  EXPECT_TRUE(fails_with("the ratio must be 1 or more", [&] { std::ignore = coarsen(boxes, 0); }));
  EXPECT_TRUE(fails_with("the ratio must be 1 or more", [&] { std::ignore = refine(boxes, -2); }));
  EXPECT_TRUE(fails_with("beyond the limit", [&] { std::ignore = refine(boxes, 1 << 28); }));
  const Geometry flat(Box(0, {7, 7, 0}), {0, 0, 0}, {1, 1, 1}, {});
  EXPECT_TRUE(fails_with("does not hold whole coarse cells", [&] { std::ignore = coarsen(flat, 2); }));
  EXPECT_TRUE(coarsen(flat, {2, 2, 1}).is_flat(2));
}

}  // namespace ashlar::test
