// Problems with many solutions or none: insulated domains, and cells and regions that nothing reaches.
#include <numbers>

#include "multigrid/problems.hpp"

namespace ashlar::test {
namespace {

// A plane of zero diffusivity at i = 5, with a Dirichlet wall below it and an insulated region above.
Problem with_a_barrier(const CellFunction& f) {
  Problem problem{walled({12, 6, 5}, Wall::even()), f};
  problem.walls.set(0, Side::lo, Wall::dirichlet(2));
  problem.b_faces = between([](const IntVect& p) { return p[0] == 5 ? 0.0 : 1.0; });
  problem.guess = [](const IntVect& p) { return noise(p); };
  return problem;
}

}  // namespace

TEST(Singular, KeepsTheMeanOfTheFirstGuess) {
  // What flows in at x = 1 is taken out everywhere, so phi is x^2 plus a constant, with no error of the grid.
  Problem problem{walled({10, 7, 3}, Wall::even()), [](const IntVect&) { return -2.0; }};
  problem.walls.set(0, Side::hi, Wall::neumann(2));
  problem.guess = [](const IntVect& p) { return p[1] + 1.0; };
  const auto [phi, result] = problem.solve({.tolerance = 1e-12});
  const auto exact = [](const MFIter&, const IntVect& p, int) {
    return 4 + ((p[0] + 0.5) * (p[0] + 0.5) - 33.25) / 100;
  };
  EXPECT_TRUE(holds(phi, exact, 1e-11));
  EXPECT_NEAR(result.removed_mean, 0, 1e-13);
}

TEST(Singular, RefusesAnInconsistentRightHandSideUnlessToldToRemoveIt) {
  for (const bool periodic : {true, false}) {
    const Problem problem{Walls(unit_cube(8, periodic)).set(Wall::even()),
                          [](const IntVect& p) { return p[0] < 4 ? 1.25 : -0.75; }};
    EXPECT_TRUE(fails_with("inconsistent", [&] { problem.solve(); }));
    EXPECT_TRUE(fails_with("mean over the cells is 0.25,", [&] { problem.solve(); }));
    const auto [phi, result] = problem.solve({.remove_mean = true});
    EXPECT_EQ(result.removed_mean, 0.25);
    MultiFab product(phi.layout(), 1, 0);
    problem.solver(phi.layout()).apply(product, phi);
    EXPECT_TRUE(holds(product, [](const MFIter&, const IntVect& p, int) { return p[0] < 4 ? 1 : -1; }, 1e-9));
  }
}

// The divergence of a field that has none, as a projection meets it.
TEST(Singular, NoiseWithinTheAbsoluteToleranceIsNotInconsistent) {
  Problem problem{Walls(unit_cube(8)), [](const IntVect& p) { return 1e-15 * (0.3 + noise(p)); }};
  EXPECT_TRUE(fails_with("remove_mean or absolute_tolerance", [&] { problem.solve(); }));
  EXPECT_TRUE(fails_with("inconsistent", [&] { problem.solve({.absolute_tolerance = 1e-17}); }));
  const auto [phi, result] = problem.solve({.absolute_tolerance = 1e-14});
  EXPECT_EQ(result.iterations, 0);
  EXPECT_FALSE(result.at_rounding_floor);
  EXPECT_EQ(norm_inf(phi), 0);

  problem.f = [](const IntVect& p) { return p[0] < 4 ? 1 : -1; };
  EXPECT_LE(problem.solve({.absolute_tolerance = 1e-14}).result.residual, 1e-10);
  const SolveResult early = problem.solve({.absolute_tolerance = 1e-2}).result;
  EXPECT_LE(early.residual, 1e-2);
  EXPECT_LT(early.iterations, problem.solve().result.iterations);
}

// The flux between the source and the sink crosses two poor faces, and each half stays flat.
TEST(Singular, AHighContrastIsSolvedToo) {
  Problem problem{Walls(unit_cube({10, 3, 1})), [](const IntVect& p) { return p[0] < 5 ? 0.1 : -0.1; }};
  problem.b_faces = [](int axis, const IntVect& p) { return axis == 0 && p[0] % 5 == 0 ? 1 : 1e11; };
  const auto exact = [](const MFIter&, const IntVect& p, int) { return p[0] < 5 ? 1.25e-3 : -1.25e-3; };
  EXPECT_TRUE(holds(problem.solve().phi, exact, 1e-10));
}

TEST(Singular, IsNotMistakenForNearlySingular) {
  Problem problem{Walls(unit_cube(8)), [](const IntVect& p) { return p[0] < 4 ? 1.25 : -0.75; }, 1e-8};
  EXPECT_NEAR(problem.solve().phi.sum() / 512, 0.25e8, 1);
  problem = {walled(8, Wall::robin(1e-6, 1, 0)), problem.f};
  EXPECT_NEAR(problem.solve().phi.sum() / 512, 0.25e6 / 6, 1);
}

// These are backward Euler steps of an insulated body, long enough to even it out.
TEST(Singular, NearlySoStillConserves) {
  for (int decades = 5; decades <= 30; decades += 5) {
    Problem problem{walled({9, 8, 6}, Wall::even()), {}, 1, std::pow(10, decades)};
    if (decades % 10 == 0) problem.a_cells = [](const IntVect& p) { return p[1] < 4 ? 1 : 3; };
    problem.guess = [](const IntVect& p) { return p[0] + (p[1] < 4 ? 8 : 0); };
    problem.f = [&](const IntVect& p) {
      return problem.guess(p) * (problem.a_cells ? problem.a_cells(p) : 1);
    };
    const double mean = problem.a_cells ? 6 : 8;
    EXPECT_TRUE(holds(
        problem.solve().phi, [&](const MFIter&, const IntVect&, int) { return mean; }, 1e-13 + 1 / problem.b))
        << problem.b;
  }
}

TEST(Isolated, CellsKeepTheirValuesAndRegionsComeOutFlat) {
  const Problem problem = with_a_barrier([](const IntVect&) { return 0.0; });
  const MultiFab phi = problem.solve({.tolerance = 1e-12}).phi;
  const double level = values_of(phi).back();
  EXPECT_LT(std::abs(level), 10);
  const auto exact = [&](const MFIter&, const IntVect& p, int) {
    return p[0] < 5 ? 2 : p[0] == 5 ? noise(p) : level;
  };
  EXPECT_TRUE(holds(phi, exact, 1e-9));
}

TEST(Isolated, CellsStayOutOfASingularProblemsMean) {
  Problem problem{Walls(unit_cube(6)), [](const IntVect&) { return 0.0; }};
  problem.b_faces = between([](const IntVect& p) { return p == 2 ? 0.0 : 1.0; });
  problem.guess = [](const IntVect& p) { return p == 2 ? 1000 : p == 4 ? 430 : 0; };
  EXPECT_TRUE(holds(
      problem.solve().phi, [](const MFIter&, const IntVect& p, int) { return p == 2 ? 1000 : 2; }, 1e-7));
}

// Its source sums to zero but for rounding, or within the tolerance. No step can remove what is left.
TEST(Isolated, AFloatingRegionDoesNotRunAwayAtAnyContrast) {
  for (const double contrast : {1.0, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}) {
    for (const auto& [excess, tolerance] :
         {std::pair(0.0, 1e-10), {0.0, 1e-13}, {0.0, 0.0}, {3e-11, 1e-10}}) {
      SCOPED_TRACE(detail::cat(contrast, ", ", excess, ", ", tolerance));
      const auto source = [](int j) { return std::cos(std::numbers::pi * (j + 0.5) / 8); };
      const auto conductivity = [=](const IntVect& p) { return p[0] == 7 ? 0 : p[1] < 8 ? 1 : contrast; };
      Problem problem{walled({16, 16, 1}, Wall::even())};
      problem.walls.set(0, Side::lo, Wall::dirichlet(excess > 0 ? 1 : 0));
      problem.f = [&, more = excess](const IntVect& p) { return p[0] == 7 ? 0 : source(p[1]) + more; };
      problem.b_faces = between(conductivity);
      const std::vector<double> phi = values_of(problem.solve({.tolerance = tolerance}).phi);
      // Nothing varies along x there, so each face carries all that is supplied below it.
      double flux = 0;
      for (int j = 0; j < 15; ++j) {
        flux += source(j);
        const double drop = flux / 256 / problem.b_faces(1, {12, j + 1, 0});
        ASSERT_NEAR(phi[16 * j + 12] - phi[16 * j + 28], drop, 1e-8);
      }
    }
  }
}

TEST(Isolated, ASmallSourceBesideHotWallsIsStillAnError) {
  for (const double power : {1e-3, 1.0}) {
    Problem problem = with_a_barrier([=](const IntVect& p) { return p[0] > 5 ? power : 0; });
    problem.walls.set(0, Side::lo, Wall::dirichlet(300));
    EXPECT_TRUE(fails_with("no convergence", [&] { problem.solve({.max_iterations = 200}); })) << power;
  }
}

TEST(Isolated, SourcesWithNowhereToGoAreErrors) {
  const auto heated_at = [](const IntVect& cell) {
    return with_a_barrier([=](const IntVect& p) { return p == cell ? 1.0 : 0.0; });
  };
  EXPECT_TRUE(fails_with("inconsistent: at cell (5,3,1)", [&] { heated_at({5, 3, 1}).solve(); }));
  EXPECT_TRUE(fails_with("no convergence", [&] { heated_at({8, 3, 1}).solve(); }));
  EXPECT_LE(heated_at({2, 3, 1}).solve().result.residual, 1e-10);
}

}  // namespace ashlar::test
