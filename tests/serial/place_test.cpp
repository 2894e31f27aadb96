// Dividing cells among ranks of unequal speed, on machines that are made up.
#include "ashlar/runtime/place.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "support/expect.hpp"
#include "support/random_mesh.hpp"

namespace ashlar::test {
namespace {

// Node 0 has one GPU for three ranks. Node 3 has two GPUs for three.
const std::vector<detail::RankMeans> cluster = {{0, {'a'}, 1}, {0, {'a'}, 2}, {0, {'a'}, 6},
                                                {3, {'a'}, 4}, {3, {'b'}, 4}, {3, {'a'}, 4}};

std::string duties_at(double percent, const std::vector<detail::RankMeans>& ranks = cluster) {
  std::string text;
  for (const auto& [place, weight] : detail::divide_duties(ranks, percent)) {
    text += detail::cat(place == Place::gpu ? "gpu " : "cpu ", weight, ';');
  }
  return text;
}

}  // namespace

TEST(Duties, GiveEachGpuOneRankAndTheRestTheirShare) {
  EXPECT_EQ(duties_at(25), "gpu 0.75;cpu 0.0625;cpu 0.1875;gpu 0.75;gpu 0.75;cpu 0.5;");
  EXPECT_EQ(duties_at(0), "gpu 1;gpu 0;gpu 0;gpu 1;gpu 1;gpu 0;");
  EXPECT_EQ(duties_at(100), "cpu 1;cpu 1;cpu 1;cpu 1;cpu 1;cpu 1;");
  EXPECT_TRUE(fails_with("the node of rank 3 has 2 of each",
                         [] { duties_at(10, {cluster.begin(), cluster.end() - 1}); }));
}

TEST(Weights, AreMetToWithinABox) {
  Random random(61);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<double> weights(random.between(1, 9));
    for (double& weight : weights) weight = random.coin() ? 0 : random.real(0.001, 1);
    weights[random.between(0, static_cast<int>(weights.size()) - 1)] = 0.5;
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    const Box domain(-3, random.vect(30, 60));
    const auto cells = static_cast<double>(domain.num_points());
    const BoxArray boxes(domain, 8);
    const DistributionMapping owners(boxes, weights);
    const std::vector<Box> pieces = detail::split_by_weights(domain, weights);
    std::vector<Box> cover;
    for (std::size_t rank = 0; rank < weights.size(); ++rank) {
      double load = 0;
      for (const int box : owners.boxes_of(static_cast<int>(rank)))
        load += static_cast<double>(boxes[box].num_points());
      ASSERT_NEAR(load, cells * weights[rank] / total, weights[rank] == 0 ? 0 : 512);
      ASSERT_NEAR(static_cast<double>(pieces[rank].num_points()) / cells, weights[rank] / total,
                  weights[rank] == 0 ? 0 : 0.04);
      if (!pieces[rank].empty()) cover.push_back(pieces[rank]);
    }
    ASSERT_EQ(BoxArray(cover).num_cells(), domain.num_points());
    ASSERT_EQ(BoxArray(cover).bounds(), domain);
  }
}

TEST(Weights, MustBeUsable) {
  const BoxArray boxes(Box(0, 7), 4);
  EXPECT_TRUE(fails_with("rank 1 has a weight of -1", [&] { DistributionMapping(boxes, {1.0, -1.0}); }));
  EXPECT_TRUE(fails_with("no rank has a weight", [&] { DistributionMapping(boxes, {0.0, 0.0}); }));
}

}  // namespace ashlar::test
