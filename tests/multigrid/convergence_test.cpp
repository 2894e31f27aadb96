// How many iterations a residual of 1e-10 takes, and on which levels.
#include "ashlar/multigrid/grid.hpp"
#include "multigrid/problems.hpp"

namespace ashlar::test {
namespace {

int iterations_of(const Problem& problem) {
  const SolveResult result = problem.solve({.remove_mean = true}).result;
  EXPECT_LE(result.residual, 1e-10);
  return result.iterations;
}

std::vector<IntVect> level_sizes(const Walls& walls) {
  std::vector<IntVect> sizes;
  for (detail::multigrid::Grid grid(walls.geometry()); !grid.is_coarsest(); grid = grid.coarser())
    sizes.push_back(grid.domain().size());
  return sizes;
}

}  // namespace

TEST(Levels, HalveOddLengthsAndOnlyStronglyCoupledAxes) {
  EXPECT_EQ(level_sizes(walled(13, Wall::odd())), (std::vector<IntVect>{13, 7, 4, 2}));
  EXPECT_EQ(level_sizes(walled({8, 8, 1}, Wall::odd(), {4, 1, 1e-3})),
            (std::vector<IntVect>{{8, 8, 1}, {8, 4, 1}, {8, 2, 1}, {4, 1, 1}, {2, 1, 1}}));
}

TEST(Levels, MoveToFewerBoxesAndRanksAsTheyShrink) {
  const auto boxes_after = [](int n, int box_size) {
    return detail::multigrid::agglomerated(chopped(unit_cube(n), box_size)).boxes().size();
  };
  EXPECT_EQ(boxes_after(256, 64), 64);
  EXPECT_EQ(boxes_after(64, 8), world().size());
  EXPECT_EQ(boxes_after(16, 8), 1);
}

TEST(Iterations, AreFewOnSmallProblemsOfEveryShape) {
  EXPECT_LE(iterations_of({walled({17, 9, 13}, Wall::odd())}), 12);
  EXPECT_LE(iterations_of({Walls(unit_cube({17, 9, 13}))}), 12);
  EXPECT_LE(iterations_of({walled({1, 65, 33}, Wall::even())}), 12);
  EXPECT_LE(iterations_of({walled({1, 1, 257}, Wall::odd())}), 12);
  EXPECT_LE(iterations_of({walled(14, Wall::robin(0.1, 1, 0), {8, 1, 1})}), 12);
  EXPECT_LE(iterations_of(sphere_in_a_cube(16, 1000)), 20);
  const auto patch = [](double x, double y, double) { return x < 0.3 && y < 0.3 ? 1.0 : 0.0; };
  const auto rest = [=](double x, double y, double z) { return 1 - patch(x, y, z); };
  EXPECT_LE(iterations_of({walled({40, 40, 1}, Wall::robin(patch, rest, 0))}), 12);
}

TEST(Iterations, AreTheSameWhetherConstantCoefficientsAreNumbersOrFields) {
  Problem problem{walled({21, 10, 5}, Wall::robin(0.5, 1, 0))};
  const SolveResult numbers = problem.solve({.tolerance = 1e-5}).result;
  problem.b_faces = [](int, const IntVect&) { return 1.0; };
  EXPECT_NEAR(problem.solve({.tolerance = 1e-5}).result.residual / numbers.residual, 1, 0.01);
}

TEST(Large, PoissonTakesAtMost12) {
  for (const int n : {32, 64, 128, 256}) EXPECT_LE(iterations_of({walled(n, Wall::odd())}), 12) << n;
  EXPECT_LE(iterations_of({Walls(unit_cube(128))}), 12);
  EXPECT_LE(iterations_of({walled(64, Wall::even())}), 12);
}

// The residual alone is met after 7 and 8.
TEST(Large, ShowingPoissonsErrorSmallTakesAtMostOneMore) {
  const auto one = [](const IntVect&) { return 1.0; };
  EXPECT_LE(iterations_of({walled(32, Wall::odd()), one}), 8);
  EXPECT_LE(iterations_of({walled(64, Wall::odd()), one}), 9);
}

TEST(Large, AwkwardSizesTakeAtMost20) {
  for (const IntVect& cells : {IntVect(100, 60, 36), IntVect(97)}) {
    EXPECT_LE(iterations_of({walled(cells, Wall::odd())}), 20) << cells;
    EXPECT_LE(iterations_of({Walls(unit_cube(cells))}), 20) << cells;
  }
}

TEST(Large, JumpsAndLongCellsTakeAtMost40) {
  EXPECT_LE(iterations_of(sphere_in_a_cube(64, 1000)), 40);
  EXPECT_LE(iterations_of(sphere_in_a_cube(64, 0.001)), 40);
  for (const RealVect& hi : {RealVect(8, 1, 1), RealVect(1, 1, 8), RealVect(8, 8, 1)})
    EXPECT_LE(iterations_of({walled(64, Wall::odd(), hi)}), 40) << hi;
}

// Only here do coarse levels stay on several ranks.
TEST(Large, SameBitsOnAnyBoxesAndRanks) {
  for (const Problem& problem : {sphere_in_a_cube(67, 1000), Problem{Walls(unit_cube({72, 61, 50}))}}) {
    const SolveOptions options{.remove_mean = true};
    const Answer expected =
        problem.solve({BoxArray(problem.geom().domain(), 72), Comm(MPI_COMM_SELF)}, options);
    for (const Layout& layout : {problem.one_box_a_rank(), chopped(problem.geom(), 16)}) {
      const Answer got = problem.solve(layout, options);
      EXPECT_TRUE(values_of(got.phi) == values_of(expected.phi));
      EXPECT_EQ(got.result.iterations, expected.result.iterations);
    }
  }
}

}  // namespace ashlar::test
