// What many boxes cost: the solver merges them where it can, and its launches do not grow with the rest.
#include <map>

#include "ashlar/multigrid/hierarchy.hpp"
#include "multigrid/problems.hpp"

namespace ashlar::test {
namespace {

namespace mg = detail::multigrid;

std::map<std::string, int> launches;

std::map<std::string, int> launches_of(const std::function<void()>& work) {
  namespace tools = Kokkos::Tools::Experimental;
  const tools::EventSet before = tools::get_callbacks();
  tools::set_begin_parallel_for_callback(
      [](const char* name, std::uint32_t, std::uint64_t*) { ++launches[name]; });
  work();
  tools::set_callbacks(before);
  return std::exchange(launches, {});
}

// -1 where there is no box.
std::vector<int> owner_of_each_cell(const Layout& layout, const Box& domain) {
  std::vector<int> owners(domain.num_points(), -1);
  for (int b = 0; b < layout.boxes().size(); ++b)
    for_each_point(layout.boxes()[b],
                   [&](const IntVect& p) { owners[place_in(domain, p)] = layout.owners()[b]; });
  return owners;
}

}  // namespace

TEST(Boxes, TransfersAreOneLaunchALevel) {
  const Walls walls =
      Walls(Geometry(Box(-3, 12), {0, 0, 0}, {1, 1, 1}, {false, false, false})).set(Wall::odd());
  constexpr int transfers = 4;  // from 16 cells a side to 1
  for (const int box_size : {16, 2}) {
    const Layout layout(BoxArray(walls.geometry().domain(), box_size), Comm(MPI_COMM_SELF));
    mg::Equation equation({{layout, walls}}, layout, 0);
    equation.on(0).matrix() = {layout, 1, /*varies=*/true};
    equation.on(0).matrix().stored->sink.set(1);
    mg::Hierarchy<float> hierarchy(equation);
    const auto set_up = launches_of([&] { hierarchy.set_matrices(equation); });
    EXPECT_EQ(set_up.at("ashlar::multigrid_restrict"), 4 * transfers);  // A, and B on each axis
    const auto cycle = launches_of([&] { hierarchy.cycle(); });
    EXPECT_EQ(cycle.at("ashlar::multigrid_restrict"), transfers);
    EXPECT_EQ(cycle.at("ashlar::multigrid_prolong"), transfers);
  }
}

TEST(Boxes, OnOneRankCostOnlyTheCopiesOfPhiAndF) {
  const Problem problem{walled(16, Wall::odd())};
  const auto launches_of_a_solve = [&](int box_size) {
    const Layout layout(BoxArray(problem.geom().domain(), box_size), Comm(MPI_COMM_SELF));
    Multigrid solver = problem.solver(layout);
    MultiFab phi(layout, 1, 0);
    const MultiFab f = field_of(layout, problem.f);
    return launches_of([&] { solver.solve(phi, f); });
  };
  std::map<std::string, int> expected = launches_of_a_solve(16);
  expected.erase("ashlar::multigrid_copy");
  expected["ashlar::copy"] += 3;
  EXPECT_EQ(launches_of_a_solve(2), expected);
}

TEST(Boxes, MergeWithoutMovingACellToAnotherRank) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(4, 12);
    const Layout layout = random.coin() ? chopped(geom, random.vect(1, 3))
                                        : random_layout(random, geom.domain(), 20, /*holes=*/random.coin());
    EXPECT_EQ(owner_of_each_cell(mg::merged(layout), geom.domain()),
              owner_of_each_cell(layout, geom.domain()))
        << seed;
  }
}

TEST(Boxes, StayApartIfTheyAreLarge) {
  const auto merged_count = [](int box_size) {
    return mg::merged({BoxArray(Box(0, 511), box_size), Comm(MPI_COMM_SELF)}).boxes().size();
  };
  EXPECT_EQ(merged_count(64), 1);
  EXPECT_EQ(merged_count(256), 8);
}

}  // namespace ashlar::test
