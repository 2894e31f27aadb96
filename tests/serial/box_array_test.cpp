// Cutting domains, searching boxes, and dealing them to ranks.
#include <gtest/gtest.h>

#include "support/expect.hpp"
#include "support/random_mesh.hpp"

namespace ashlar::test {

TEST(BoxArray, CutsEvenlyAndCovers) {
  const Box domain({-5, 0, 3}, {94, 32, 3});
  const BoxArray boxes(domain, 32);
  EXPECT_EQ(boxes.size(), 8);
  EXPECT_EQ(boxes.bounds(), domain);
  EXPECT_EQ(boxes.num_cells(), domain.num_points());
  for (const Box& box : boxes)
    EXPECT_TRUE(box.size() == IntVect(25, 16, 1) || box.size() == IntVect(25, 17, 1));
  EXPECT_EQ(BoxArray(std::vector(boxes.begin(), boxes.end())), boxes);
}

TEST(BoxArray, RefusesWhatItCannotHold) {
  EXPECT_TRUE(fails_with("overlaps box 1", [] { BoxArray({Box(0, 3), Box(3, 5)}); }));
  EXPECT_TRUE(fails_with("max_grid_size must be 1 or more", [] { BoxArray(Box(0, 3), {4, 0, 4}); }));
  EXPECT_TRUE(fails_with("one cell or more", [] { BoxArray(Box(), 4); }));
  EXPECT_TRUE(fails_with("the limit is", [] { BoxArray(Box(0, 99999), 1); }));
}

TEST(BoxArray, SearchAgreesWithBruteForce) {
  Random random(3);
  for (int trial = 0; trial < 300; ++trial) {
    const BoxArray boxes = random.boxes(random.geometry(1, 20).domain(), 60, random.coin());
    const Box region = convert(random.geometry(1, 8).domain(), random.centring());
    std::vector<int> expected;
    for (int b = 0; b < boxes.size(); ++b) {
      if (!intersect(convert(boxes[b], region.type()), region).empty()) expected.push_back(b);
    }
    ASSERT_EQ(boxes.intersecting(region), expected);
  }
}

TEST(BoxArray, GivesEachRankOneBoxWithLongRows) {
  for (const int nranks : {1, 2, 3, 4, 6, 7, 8, 16}) {
    const BoxArray boxes = BoxArray::for_ranks(Box(0, 255), nranks);
    EXPECT_EQ(boxes.size(), nranks);
    EXPECT_EQ(boxes[0].size()[0], 256);
  }
  EXPECT_EQ(BoxArray::for_ranks(Box(0, {999, 0, 0}), 4)[0].size(), IntVect(250, 1, 1));
  EXPECT_EQ(BoxArray::for_ranks(Box(0, {1, 0, 0}), 5).num_cells(), 2);
}

TEST(DistributionMapping, BalancesCells) {
  Random random(4);
  for (int trial = 0; trial < 200; ++trial) {
    const BoxArray boxes(random.geometry(8, 40).domain(), random.vect(3, 12));
    const int nranks = random.between(1, 40);
    const DistributionMapping owners(boxes, nranks);
    std::int64_t largest = 0;
    std::vector<std::int64_t> loads(nranks);
    for (int b = 0; b < boxes.size(); ++b) {
      loads.at(owners[b]) += boxes[b].num_points();
      largest = std::max(largest, boxes[b].num_points());
    }
    EXPECT_LE(*std::max_element(loads.begin(), loads.end()), boxes.num_cells() / nranks + largest);
    EXPECT_EQ(std::count(loads.begin(), loads.end(), 0), std::max(0, nranks - boxes.size()));
  }
}

TEST(DistributionMapping, KeepsNeighboursTogether) {
  for (const Box& domain : {Box(-16, 15), Box(0, {63, 63, 0})}) {
    // With one box a rank, consecutive ranks share a face.
    const BoxArray boxes(domain, 4);
    const DistributionMapping each(boxes, boxes.size());
    for (int rank = 1; rank < boxes.size(); ++rank) {
      const IntVect step = boxes[each.boxes_of(rank).at(0)].lo() - boxes[each.boxes_of(rank - 1).at(0)].lo();
      ASSERT_EQ(std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]), 4) << "rank " << rank;
    }
    const DistributionMapping owners(boxes, 64);
    for (int rank = 0; rank < 64; ++rank) {
      std::vector<Box> own;
      for (const int b : owners.boxes_of(rank)) own.push_back(boxes[b]);
      EXPECT_EQ(BoxArray(own).bounds().size(), min(domain.size(), 8));
    }
  }
}

}  // namespace ashlar::test
