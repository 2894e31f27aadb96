// When the solver stops, what it touches and allocates, and what it refuses.
#include "multigrid/problems.hpp"

namespace ashlar::test {
namespace {

Problem small_poisson() { return {walled({9, 8, 6}, Wall::odd())}; }

struct Mirrored {
  KOKKOS_FUNCTION double operator()(const WallPoint& p, const Array4<const double>& u) const {
    return u(p.mirror);
  }
};

int allocations = 0;

}  // namespace

TEST(Stopping, AtTheTolerance) {
  const SolveResult loose = small_poisson().solve({.tolerance = 1e-3}).result;
  EXPECT_EQ(loose.initial_residual, 1);
  EXPECT_LE(loose.residual, 1e-3);
  EXPECT_FALSE(loose.at_rounding_floor);
  const SolveOptions one_fewer{.tolerance = 1e-3, .max_iterations = loose.iterations - 1};
  EXPECT_TRUE(fails_with(detail::cat("no convergence in ", one_fewer.max_iterations,
                                     " iterations: the residual went from 1 to "),
                         [&] { small_poisson().solve(one_fewer); }));
}

TEST(Stopping, AtTheFloorThatRoundingSets) {
  const SolveResult poisson = small_poisson().solve({.tolerance = 0}).result;
  EXPECT_TRUE(poisson.at_rounding_floor);
  EXPECT_LT(poisson.residual, 1e-14);
  EXPECT_LE(poisson.iterations, 15);

  // The sphere's rounding swamps the residual, and the answer outside it must still be found.
  const auto [phi, result] = sphere_in_a_cube(12, 1e10).solve();
  EXPECT_TRUE(result.at_rounding_floor);
  EXPECT_GT(result.residual, 1e-10);
  EXPECT_NEAR(phi.sum() / sphere_in_a_cube(12, 1e8).solve().phi.sum(), 1, 1e-8);
}

TEST(Stopping, AtOnceIfTheGuessIsGood) {
  const Problem problem = small_poisson();
  MultiFab phi = problem.solve().phi;
  EXPECT_EQ(problem.solver(phi.layout()).solve(phi, field_of(phi.layout(), problem.f)).iterations, 0);
}

TEST(Stopping, WithNoRightHandSide) {
  Problem problem = small_poisson();
  std::swap(problem.f, problem.guess);
  EXPECT_LT(norm_inf(problem.solve().phi), 1e-9);
  problem.guess = problem.f;
  EXPECT_EQ(problem.solve().result.iterations, 0);
}

TEST(Stopping, AsADecayRunsOutOfExponents) {
  const Problem problem{.walls = walled(4, Wall::odd()), .a = 1, .b = 1e4};
  const Layout layout = problem.one_box_a_rank();
  Multigrid solver = problem.solver(layout);
  MultiFab phi = field_of(layout, [](const IntVect& p) { return 1e-280 * (2 + noise(p)); });
  for (int step = 0; step < 12; ++step) solver.solve(phi, phi);
  EXPECT_LT(norm_inf(phi), 1e-320);
}

TEST(Stopping, AsADecayRunsOutOfExponentsAtAHighContrast) {
  for (const double contrast : {1e4, 1e6, 1e10}) {
    Problem problem{.walls = walled({8, 8, 1}, Wall::odd()), .a = 1, .b = 1e2};
    problem.b_faces = between([=](const IntVect& p) { return p[0] < 4 ? 1 : contrast; });
    const Layout layout = problem.one_box_a_rank();
    Multigrid solver = problem.solver(layout);
    MultiFab phi = field_of(layout, [](const IntVect& p) { return 1e-290 * (2 + noise(p)); });
    for (int step = 0; step < 12; ++step) solver.solve(phi, phi, {.reduction = 1e-3});
    EXPECT_LT(norm_inf(phi), 1e-307) << contrast;
  }
}

// A constant has no rounding in its residual, so the answer's residual is far above the guess's.
TEST(Stopping, FromAFlatGuessThatIsNearlyRight) {
  Problem problem{walled({32, 4, 1}, Wall::even()), [](const IntVect& p) { return 300 + 1e-3 * p[0] / 31; },
                  1, 1e8};
  problem.guess = [](const IntVect&) { return 300.0; };
  const auto [phi, result] = problem.solve({.reduction = 1e-3});
  EXPECT_LT(result.iterations, 20);
  EXPECT_TRUE(holds(phi, [](const MFIter&, const IntVect&, int) { return 300.0005; }, 1e-14));
}

TEST(Units, DoNotMatter) {
  const Answer expected = small_poisson().solve();
  for (const auto& [f_power, b_power] : {std::pair(900, 0), {-900, 0}, {0, 700}, {-400, -800}}) {
    Problem problem = small_poisson();
    problem.f = [power = f_power, f = problem.f](const IntVect& p) { return std::ldexp(f(p), power); };
    problem.b = std::ldexp(1, b_power);
    MultiFab phi = problem.solve().phi;
    phi.scale(std::ldexp(1, b_power - f_power));
    EXPECT_EQ(values_of(phi), values_of(expected.phi)) << f_power << ", " << b_power;
  }
}

TEST(Fields, OnlyTheFirstComponentsValidCellsChangeAndOnlyOnSuccess) {
  const Problem problem = small_poisson();
  const Layout layout = chopped(problem.geom(), 3);
  const auto start = [&](const IntVect& p, int n) { return n == 0 ? problem.f(p) : tag(p); };
  MultiFab both(layout, 2, 1);
  assign_valid(both, start);
  Multigrid solver = problem.solver(layout);
  EXPECT_THROW(solver.solve(both, both, {.max_iterations = 1}), Error);
  EXPECT_EQ(values_of(both), values_of(field_of(layout, problem.f)));

  solver.solve(both, both);
  const std::vector<double> answer = values_of(problem.solve().phi);
  const auto expected = [&](const MFIter& mfi, const IntVect& p, int n) {
    return !mfi.validbox().contains(p) ? unset
           : n == 0                    ? answer[place_in(problem.geom().domain(), p)]
                                       : tag(p);
  };
  EXPECT_TRUE(holds(both, expected, 1e-8));
}

TEST(Memory, NoneIsAllocatedEvenByTheFirstSolve) {
  namespace tools = Kokkos::Tools::Experimental;
  const Formula rising = [](double x, double, double, double t) { return 1 + x * t; };
  for (const Wall& wall : {Wall::dirichlet(rising), Wall::robin(rising, 1, 2), Wall::even()}) {
    for (const int box_size : {3, 4, 12}) {
      const Problem problem{walled({12, 8, 5}, wall)};
      const Layout layout = chopped(problem.geom(), box_size);
      Multigrid solver = problem.solver(layout);
      MultiFab phi(layout, 1, 0);
      MultiFab f = field_of(layout, problem.f);
      const tools::EventSet before = tools::get_callbacks();
      tools::set_allocate_data_callback(
          [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t) { ++allocations; });
      allocations = 0;
      const std::size_t used = detail::state().pool->used_bytes();
      solver.solve(phi, f, {.time = 1, .remove_mean = true});
      solver.apply(f, phi, 2);
      EXPECT_EQ(allocations, 0);
      tools::set_callbacks(before);
      EXPECT_EQ(detail::state().pool->used_bytes(), used);
      const MultiFab counted(layout, 1, 0);
      EXPECT_EQ(detail::state().pool->used_bytes() > used, !layout.local_boxes().empty());
    }
  }
}

TEST(Refusals, OfWalls) {
  const auto refused = [](const std::string& words, const Wall& wall) {
    Problem problem = small_poisson();
    problem.walls.set(1, Side::hi, wall);
    return fails_with(words, [&] { problem.solve({.time = 2}); });
  };
  EXPECT_TRUE(refused("the hi wall of y is extrapolate 1", Wall::extrapolate(1)));
  EXPECT_TRUE(refused("the hi wall of y is custom", Wall::custom(Mirrored{})));
  EXPECT_TRUE(refused("a = 1 and b = -2", Wall::robin(1, -2, 0)));
  EXPECT_TRUE(refused("a = -1 and b = 1", Wall::robin([](double t) { return 1 - t; }, 1, 0)));
  EXPECT_TRUE(refused("opposite signs", Wall::robin([](double x, double, double) { return x - 0.5; }, 1, 0)));
  EXPECT_TRUE(refused("determines no value", Wall::robin(0, 0, 1)));
  EXPECT_TRUE(
      fails_with("the lo wall of x has no condition", [] { Problem{Walls(unit_cube(4, false))}.solve(); }));
}

TEST(Refusals, OfValues) {
  const auto refused = [](const std::string& words, const std::function<void(Problem&)>& change) {
    Problem problem = small_poisson();
    change(problem);
    return fails_with(words, [&] { problem.solve(); });
  };
  const auto odd_one = [](double value) { return [=](const IntVect& p) { return p == 3 ? value : 1; }; };
  EXPECT_TRUE(refused("b is -1", [](Problem& p) { p.b = -1; }));
  EXPECT_TRUE(refused("is inf", [](Problem& p) { p.b = 1e308; }));
  EXPECT_TRUE(refused("a_cells is -2 at (3,3,3)", [&](Problem& p) { p.a_cells = odd_one(-2); }));
  for (const double bad : {NAN, INFINITY}) {
    const FaceFunction faces = [&](int axis, const IntVect& p) { return axis == 1 ? odd_one(bad)(p) : 1; };
    EXPECT_TRUE(
        refused(detail::cat("b_faces[1] is ", bad, " at (3,3,3)"), [&](Problem& p) { p.b_faces = faces; }));
    EXPECT_TRUE(refused("right-hand side is not finite", [&](Problem& p) { p.f = odd_one(bad); }));
    EXPECT_TRUE(refused("first guess", [&](Problem& p) { p.guess = odd_one(bad); }));
  }
  EXPECT_TRUE(fails_with("tolerance is -1", [] { small_poisson().solve({.tolerance = -1}); }));
  EXPECT_TRUE(
      fails_with("absolute tolerance is -1", [] { small_poisson().solve({.absolute_tolerance = -1}); }));
}

TEST(Refusals, OfFieldsAndLayouts) {
  const Problem problem = small_poisson();
  const Layout layout = chopped(problem.geom(), 4);
  MultiFab cells(layout, 1, 0);
  MultiFab elsewhere(chopped(problem.geom(), 5), 1, 0);
  EXPECT_TRUE(fails_with("phi is not on the solver's layout",
                         [&] { problem.solver(layout).solve(elsewhere, cells); }));
  EXPECT_TRUE(fails_with("b_faces[0] is on cells; it must be on x faces",
                         [&] { Multigrid(layout, problem.walls, {.b_faces = {&cells}}); }));
  EXPECT_TRUE(fails_with("must cover the domain", [&] { problem.solver(chopped(unit_cube(6), 4)); }));
}

}  // namespace ashlar::test
