// Every rank's exchange plan, made in one process and compared with brute force.
#include "ashlar/mesh/copy_plan.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>
#include <tuple>

#include "support/random_mesh.hpp"

namespace ashlar::test {
namespace {

using detail::Copy;
using Spot = std::tuple<int, int, int, int>;  // a box, and k, j, i in it

Spot spot(int box, const IntVect& p) { return {box, p[2], p[1], p[0]}; }

// For each point of space, the first place that holds it.
std::map<Spot, Spot> owners_of_points(const BoxArray& boxes, IndexType type, const Geometry& geom) {
  std::map<Spot, Spot> owners;
  for (int b = 0; b < boxes.size(); ++b) {
    for_each_point(convert(boxes[b], type),
                   [&](const IntVect& p) { owners.emplace(spot(0, wrapped(p, geom)), spot(b, p)); });
  }
  return owners;
}

auto fields_of(const Copy& copy) { return std::tuple(copy.src, copy.dst, copy.region, copy.shift); }

using Pairs = std::multiset<std::pair<Spot, Spot>>;  // each a destination and a source

// What all ranks' plans copy. Checks that both ends of each message agree.
Pairs planned(const detail::Placement& src, const detail::Placement& dst, const detail::CopyRule& rule,
              int nranks) {
  Pairs sources;
  std::map<std::pair<int, int>, std::vector<decltype(fields_of({}))>> sent;
  auto received = sent;
  for (int rank = 0; rank < nranks; ++rank) {
    const detail::CopyPlan plan = plan_copy(src, dst, rule, rank);
    for (const Copy& copy : plan.sends) sent[{rank, copy.peer}].push_back(fields_of(copy));
    for (const Copy& copy : plan.receives) received[{copy.peer, rank}].push_back(fields_of(copy));
    for (const auto* list : {&plan.local, &plan.receives}) {
      for (const Copy& copy : *list) {
        EXPECT_EQ(dst.owners[copy.dst], rank);
        EXPECT_EQ(src.owners[copy.src], list == &plan.local ? rank : copy.peer);
        for_each_point(copy.region, [&](const IntVect& p) {
          sources.emplace(spot(copy.dst, p), spot(copy.src, p - copy.shift));
        });
      }
    }
  }
  EXPECT_TRUE(sent == received);
  return sources;
}

// The places that take part at one end, by the point of space that they hold.
std::multimap<Spot, Spot> taking_part(const BoxArray& boxes, IndexType type, const detail::Points& points,
                                      const Geometry& geom) {
  std::multimap<Spot, Spot> places;
  if (points.owned) {
    places.merge(owners_of_points(boxes, type, geom));
    return places;
  }
  for (int b = 0; b < boxes.size(); ++b) {
    const Box valid = convert(boxes[b], type);
    for_each_point(grow(valid, points.ghosts), [&](const IntVect& p) {
      if (!points.faces_only || axes_outside(valid, p) <= 1)
        places.emplace(spot(0, wrapped(p, geom)), spot(b, p));
    });
  }
  return places;
}

Pairs brute_force(const BoxArray& src, const BoxArray& dst, const detail::CopyRule& rule,
                  const Geometry& geom) {
  const auto sources = taking_part(src, rule.type, rule.from, geom);
  Pairs pairs;
  for (const auto& [point, to] : taking_part(dst, rule.type, rule.to, geom)) {
    for (auto [from, end] = sources.equal_range(point); from != end; ++from) {
      if (!rule.in_place || from->second != to) pairs.emplace(to, from->second);
    }
  }
  return pairs;
}

}  // namespace

TEST(CopyPlan, AgreesWithBruteForce) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(1, 7);
    const int nranks = random.between(1, 9);
    // A fill or a copy, a sum back to the owners, and a deposit.
    const detail::Points owned{.owned = true};
    const detail::Points wide{.ghosts = random.vect(0, 4), .faces_only = random.coin()};
    const detail::Points narrow{.ghosts = random.vect(0, 1)};
    const std::pair<detail::Points, detail::Points> ends[] = {
        {owned, wide}, {owned, wide}, {wide, owned}, {narrow, narrow}};
    const detail::CopyRule rule{random.centring(), Periodicity(geom).period(), ends[seed % 4].first,
                                ends[seed % 4].second, seed % 3 != 0};
    const BoxArray src = random.boxes(geom.domain(), 12, random.coin());
    const DistributionMapping src_owners = random.owners(src, nranks);
    const BoxArray dst = rule.in_place ? src : random.boxes(geom.domain(), 12, random.coin());
    const DistributionMapping dst_owners = rule.in_place ? src_owners : random.owners(dst, nranks);
    ASSERT_TRUE(planned({src, src_owners}, {dst, dst_owners}, rule, nranks) ==
                brute_force(src, dst, rule, geom))
        << "seed " << seed;
  }
}

TEST(CopyPlan, AgreesWithBruteForceOnAThousandRanks) {
  const Geometry geom(Box(0, {23, 21, 19}), {0, 0, 0}, {1, 1, 1}, {true, false, true});
  const BoxArray boxes(geom.domain(), 2);
  const DistributionMapping owners(boxes, 1000);
  const detail::CopyRule rule{{}, Periodicity(geom).period(), {.owned = true}, {.ghosts = 1}, true};
  EXPECT_TRUE(planned({boxes, owners}, {boxes, owners}, rule, 1000) == brute_force(boxes, boxes, rule, geom));
}

}  // namespace ashlar::test
