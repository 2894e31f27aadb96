// What StaggeredMultigrid touches, and what it refuses.
#include "multigrid/staggered_problems.hpp"

namespace ashlar::test::staggered {

class StaggeredContract : public testing::Test {
 protected:
  StaggeredMultigrid with(const EllipticOperator& op) const { return {layout, nodes, grounded, op}; }
  StaggeredMultigrid with_top(const Wall& wall) const {
    return {layout, nodes, Walls(grounded).set(2, Side::hi, wall)};
  }

  const IndexType nodes = IndexType::node();
  const Geometry geom = unit_cube({6, 5, 4}, /*periodic=*/false);
  const Layout layout = chopped(geom, 3);
  const Walls grounded = Walls(geom).set(Wall::odd());
  const MultiFab f = sampled(layout, nodes, 1, geom);
  MultiFab phi = sampled(layout, nodes, 2, geom);
};

TEST_F(StaggeredContract, OnlyTheValidPointsOfComponent0AreUsed) {
  StaggeredMultigrid solver = with({});
  phi.set(1);
  solver.solve(phi, f);
  const HostFab<double> answer = whole(phi);
  MultiFab wide(layout, 2, 1, nodes);
  const Box inner = grow(answer.box(), -1);
  assign_valid(wide, [&](const IntVect& p, int n) { return n == 1 ? 9 : inner.contains(p) ? 1 : NAN; });
  solver.solve(wide, wide);
  EXPECT_TRUE(holds(wide, [&](const MFIter& mfi, const IntVect& p, int n) {
    return !mfi.validbox().contains(p) ? unset : n == 1 ? 9 : answer(p);
  }));
}

TEST_F(StaggeredContract, PhiIsAsItWasAfterAnError) {
  StaggeredMultigrid solver = with_top(Wall::robin([](double t) { return 1 - t; }, 1, 0));
  EXPECT_THROW(solver.solve(phi, f, {.max_iterations = 1}), ConvergenceError);
  EXPECT_TRUE(
      fails_with("the hi wall of z has a = -1 and b = 1", [&] { solver.solve(phi, f, {.time = 2}); }));
  const MultiFab not_finite = field_of(layout, [](const IntVect& p) { return p == 2 ? NAN : 0; }, nodes);
  EXPECT_TRUE(fails_with("the right-hand side is not finite", [&] { solver.solve(phi, not_finite); }));
  EXPECT_TRUE(fails_with("the tolerance is -1", [&] { solver.solve(phi, f, {.tolerance = -1}); }));
  EXPECT_EQ(phi.min(), 2);
  EXPECT_EQ(phi.max(), 2);
  EXPECT_LE(solver.solve(phi, f).residual, 1e-10);
}

TEST_F(StaggeredContract, AWallIsEvaluatedOnlyAtTheTimesGiven) {
  const auto inverse = [](double t) { return 1 / t; };
  StaggeredMultigrid solver = with_top(Wall::robin(inverse, 0, [](double t) { return 3 / t; }));
  solver.solve(phi, f, {.time = 2});
  EXPECT_EQ(phi.max(), 3);
  EXPECT_TRUE(fails_with("it must be finite", [&] { solver.solve(phi, f); }));
}

TEST_F(StaggeredContract, FieldsMustBeOnTheRightPoints) {
  MultiFab faces(layout, 1, 0, IndexType::face(1));
  EXPECT_TRUE(fails_with("a_cells is on y faces; for unknowns on nodes it must be on nodes or on cells",
                         [&] { with({.a_cells = &faces}); }));
  EXPECT_TRUE(fails_with("b_faces[1] is on y faces; for unknowns on nodes it must be on y edges or on cells",
                         [&] { with({.b_faces = {nullptr, &faces}}); }));
  StaggeredMultigrid solver = with({});
  EXPECT_TRUE(fails_with("phi is on y faces; it must be on nodes", [&] { solver.solve(faces, f); }));
  EXPECT_TRUE(fails_with("f is on y faces", [&] { solver.solve(phi, faces); }));
  EXPECT_TRUE(fails_with("the result is on y faces", [&] { solver.apply(faces, phi); }));
  EXPECT_TRUE(fails_with("phi is on y faces", [&] { solver.fluxes(faces); }));
  const MultiFab elsewhere(chopped(geom, 2), 1, 0, nodes);
  EXPECT_TRUE(fails_with("f is not on the solver's layout", [&] { solver.solve(phi, elsewhere); }));
  EXPECT_TRUE(fails_with("a_cells is not on the solver's layout", [&] { with({.a_cells = &elsewhere}); }));
  EXPECT_TRUE(fails_with("it must cover the domain",
                         [&] { StaggeredMultigrid(chopped(unit_cube(3), 3), nodes, grounded); }));
}

TEST_F(StaggeredContract, CoefficientsMustNotBeNegative) {
  EXPECT_TRUE(fails_with("a is 0 and b is -1", [&] { with({.b = -1}); }));
  // Every mean of these cells is positive.
  const MultiFab cells = field_of(layout, [](const IntVect& p) { return p == 2 ? -1 : 9; });
  StaggeredMultigrid solver = with({});
  EXPECT_TRUE(
      fails_with("b_faces[0] is -1 at (2,2,2)", [&] { solver.update_coefficients({.b_faces = {&cells}}); }));
  EXPECT_TRUE(fails_with("the last update_coefficients failed", [&] { solver.solve(phi, f); }));
  solver.update_coefficients({});
  StaggeredMultigrid moved = std::move(solver);
  EXPECT_LE(moved.solve(phi, f).residual, 1e-10);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_TRUE(fails_with("after it was moved from", [&] { solver.solve(phi, f); }));
}

TEST_F(StaggeredContract, WallsMustGiveASymmetricPositiveMatrix) {
  EXPECT_TRUE(fails_with("the lo wall of x has no condition",
                         [&] { StaggeredMultigrid(layout, nodes, Walls(geom)); }));
  EXPECT_TRUE(fails_with("the hi wall of z is extrapolate 1", [&] { with_top(Wall::extrapolate(1)); }));
  EXPECT_TRUE(fails_with("the hi wall of z is fixed", [&] { with_top(Wall::fixed(1)); }));
  EXPECT_TRUE(fails_with("the hi wall of z is heat_transfer", [&] { with_top(Wall::heat_transfer({})); }));
  EXPECT_TRUE(fails_with("has a = 0 and b = 0", [&] { with_top(Wall::robin(0, 0, 1)); }));
  EXPECT_THROW(with_top(Wall::robin(1, -1, 0)), InputError);
  const Formula in_one_corner = [](double x, double y, double) { return x + y == 2 ? -1 : 1; };
  EXPECT_TRUE(
      fails_with("has a = -1 and b = 1 at (1, 1, 1)", [&] { with_top(Wall::robin(in_one_corner, 1, 0)); }));
  const Formula pole = [](double x, double, double) { return 1 / (1 - x); };
  EXPECT_TRUE(
      fails_with("voltage: is inf", [&] { with_top(Wall::dirichlet(pole.named("voltage"))).solve(phi, f); }));
}

}  // namespace ashlar::test::staggered
