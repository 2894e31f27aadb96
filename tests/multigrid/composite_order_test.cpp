// The composite solver against exact solutions, and its iterations as the levels grow.
#include "multigrid/composite_problems.hpp"

namespace ashlar::test {
namespace {

Geometry channel(int n, bool is_flat) {
  return {Box(0, {n - 1, n - 1, is_flat ? 0 : n - 1}), {0, 0, 0}, {1, 1, 1}, {false, true, false}};
}

Formula as_formula(const PointFunction& f) {
  return Formula([f](const RealVect& x, double) { return f(x); }, true, false);
}

// The greatest error falls by the returned factor when the cells are halved.
double error_ratio(int n, bool is_flat, int ratio, const PointFunction& exact,
                   const std::function<CompositeProblem(const Geometry&)>& problem_on) {
  const auto error_with = [&](int cells) {
    const Geometry geom = channel(cells, is_flat);
    const AmrMesh mesh = mesh_with(geom, nested_ells(geom, ratio), ratio);
    const CompositeAnswer answer = problem_on(geom).solve(mesh);
    EXPECT_LE(answer.result.iterations, 16);
    return greatest_error(mesh, answer.phi, exact);
  };
  return error_with(n) / error_with(2 * n);
}

}  // namespace

// The error at a corner of a patch nears its limit slowly, so the small grids in 3D fall short of 4.
TEST(Large, OrderIsSecondOnEllsAtAWallAndAPeriodicEdge) {
  for (const bool is_flat : {true, false}) {
    const double m = is_flat ? 0 : 2;
    const PointFunction exact = [=](const RealVect& x) {
      return std::exp(x[0]) * std::sin(two_pi * x[1] + 1) * std::cos(m * x[2]);
    };
    const auto problem_on = [&](const Geometry& geom) {
      Walls walls(geom);
      const Formula itself = as_formula(exact);
      walls.set(0, Wall::dirichlet(itself)).set(2, Wall::dirichlet(itself));
      // The slope outwards is -phi there.
      walls.set(0, Side::lo, Wall::robin(3, 1, as_formula([&](const RealVect& x) { return 2 * exact(x); })));
      return CompositeProblem{walls,
                              [=](const RealVect& x) { return (two_pi * two_pi + m * m - 1) * exact(x); }};
    };
    for (const int ratio : {2, 4})
      EXPECT_GT(error_ratio(is_flat ? 64 : 16, is_flat, ratio, exact, problem_on), is_flat ? 3.7 : 3.3)
          << ratio;
  }
}

// The jump at x = 1/2 cuts across the edges of both levels, and that at x = 3/4 lies on level 1's.
TEST(Large, OrderIsSecondWhereAJumpCrossesOrLiesOnALevelsEdge) {
  for (const double jump : {0.5, 0.75}) {
    const PointFunction k = [=](const RealVect& x) { return x[0] < jump ? 1.0 : 100.0; };
    // k phi is smooth, and phi is 0 on the jump, so phi and its flux are both continuous.
    const PointFunction smooth = [=](const RealVect& x) {
      return std::sin(3 * (x[0] - jump)) * std::cos(two_pi * x[1] + 1);
    };
    const PointFunction along = [](const RealVect& x) { return std::sin(two_pi * x[1]) / 10; };
    const PointFunction exact = [=](const RealVect& x) { return smooth(x) / k(x) + along(x); };
    const auto problem_on = [&](const Geometry& geom) {
      return CompositeProblem{.walls = Walls(geom).set(0, Wall::dirichlet(as_formula(exact))),
                              .f =
                                  [=](const RealVect& x) {
                                    return (9 + two_pi * two_pi) * smooth(x) +
                                           k(x) * two_pi * two_pi * along(x);
                                  },
                              .conductivity = k};
    };
    for (const int ratio : {2, 4})
      EXPECT_NEAR(error_ratio(64, /*is_flat=*/true, ratio, exact, problem_on), 4, 0.4)
          << jump << ' ' << ratio;
  }
}

TEST(Order, IsSecondInASingularProblem) {
  const PointFunction exact = [](const RealVect& x) {
    return std::cos(two_pi * x[0]) * std::sin(two_pi * x[1] + 1);
  };
  const auto error_with = [&](int n) {
    const Geometry geom = channel(n, /*is_flat=*/true);
    const AmrMesh mesh = mesh_with(geom, nested_ells(geom, 2));
    const CompositeProblem problem{Walls(geom).set(0, Wall::even()),
                                   [&](const RealVect& x) { return 2 * two_pi * two_pi * exact(x); }};
    EXPECT_THROW(problem.solve(mesh), InconsistentError);
    const CompositeAnswer answer = problem.solve(mesh, {.remove_mean = true});
    EXPECT_LE(answer.result.iterations, 14);
    EXPECT_NEAR(composite_stats(mesh.levels(answer.phi)).sum / (n * n), 0, 1e-15);
    return greatest_error(mesh, answer.phi, exact);
  };
  EXPECT_NEAR(error_with(32) / error_with(64), 4, 0.4);
}

TEST(Order, IterationsDoNotGrowWithTheLevels) {
  for (const int ratio : {2, 4}) {
    for (int levels = 2; levels <= 6; ++levels) {
      const Walls walls = walled(16, Wall::odd());
      const AmrMesh mesh = mesh_with(walls.geometry(), middles(walls.geometry(), levels, ratio), ratio);
      const SolveResult result = CompositeProblem{walls}.solve(mesh).result;
      EXPECT_LE(result.iterations, 14) << levels << " levels at ratio " << ratio;
      EXPECT_LE(result.residual, 1e-10);
    }
  }
}

TEST(Order, IterationsDoNotGrowWithThinCells) {
  for (const double thickness : {1.0 / 3, 1.0 / 8, 1.0 / 25}) {
    const Walls walls = walled(16, Wall::odd(), {1, 1, thickness});
    const AmrMesh mesh = mesh_with(walls.geometry(), middles(walls.geometry(), 3));
    EXPECT_LE(CompositeProblem{walls}.solve(mesh).result.iterations, 14) << thickness;
  }
}

TEST(Composite, IsExactForLayersThatMeetOnALevelsEdge) {
  const Geometry geom(Box(0, {15, 7, 0}), {0, 0, 0}, {1, 1, 1}, {false, true, false});
  const auto resistance = [](double x) {
    return std::min(x, 0.25) + std::clamp(x - 0.25, 0.0, 0.5) / 1000 + std::max(x - 0.75, 0.0) * 5;
  };
  const CompositeProblem problem{
      .walls =
          Walls(geom).set(0, Side::lo, Wall::dirichlet(0)).set(0, Side::hi, Wall::dirichlet(resistance(1))),
      .f = [](const RealVect&) { return 0.0; },
      .conductivity = [](const RealVect& x) { return x[0] < 0.25   ? 1
                                                     : x[0] < 0.75 ? 1000
                                                                   : 0.2; }};
  for (const int ratio : {2, 4}) {
    const AmrMesh mesh = mesh_with(geom, {{Box({4, 2, 0}, {11, 4, 0})}}, ratio, 8);
    EXPECT_LT(
        greatest_error(mesh, problem.solve(mesh).phi, [&](const RealVect& x) { return resistance(x[0]); }),
        1e-9);
  }
}

}  // namespace ashlar::test
