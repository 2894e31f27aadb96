// StaggeredMultigrid against known solutions, and the iterations that it takes.
#include <numbers>

#include "multigrid/staggered_problems.hpp"
#include "support/defined.hpp"

namespace ashlar::test::staggered {
namespace {

enum class WallKind : std::uint8_t { dirichlet, neumann, robin, varying_robin };
enum class Material : std::uint8_t { uniform, on_own_points, on_cells };

// The greatest error for phi = sin(k . x + 1), with A = 1 + x y and B = exp(g . x) unless they are uniform.
double manufactured_error(int cells, IndexType type, WallKind kind, Material material) {
  const RealVect k{1.3, -0.9, 1.7};
  const RealVect g = material == Material::uniform ? RealVect() : RealVect(0.8, -0.6, 0.5);
  const auto dot = [](const RealVect& u, const RealVect& v) {
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
  };
  const auto in_space = [](const auto& f) {
    return Formula([f](const RealVect& x, double) { return f(x); }, true, false);
  };
  const auto sink = [=](const RealVect& x) { return material == Material::uniform ? 1 : 1 + x[0] * x[1]; };
  const Formula exact = in_space([=](const RealVect& x) { return std::sin(dot(k, x) + 1); });
  const Formula cosine = in_space([=](const RealVect& x) { return std::cos(dot(k, x) + 1); });
  const Formula conductivity = in_space([=](const RealVect& x) { return std::exp(dot(g, x)); });

  const Geometry geom(Box(-3, cells - 4), {0, 0, 0}, {1, 0.8, 1.1}, {false, false, false});
  const Formula wall_a =
      kind == WallKind::varying_robin ? exact + 2 : Formula(kind == WallKind::neumann ? 0 : 2);
  const double wall_b = kind == WallKind::dirichlet ? 0 : 1;
  Walls walls(geom);
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi}) {
      const Formula outward = cosine * (side == Side::lo ? -k[axis] : k[axis]);
      walls.set(axis, side, Wall::robin(wall_a, wall_b, wall_a * exact + outward * wall_b));
    }
  }

  const Layout layout = for_ranks(geom);
  const auto coefficient = [&](const Formula& formula, IndexType own) {
    return sampled(layout, material == Material::on_cells ? IndexType::cell() : own, formula, geom);
  };
  const auto along = [&](int axis) {
    return coefficient(conductivity, StaggeredMultigrid::midpoints(type, axis));
  };
  const MultiFab a = coefficient(in_space(sink), type), bx = along(0), by = along(1), bz = along(2);
  const EllipticOperator op = material == Material::uniform ? EllipticOperator{3, 0.5}
                                                            : EllipticOperator{3, 0.5, &a, {&bx, &by, &bz}};
  const Formula f =
      in_space(sink) * exact * 3 + conductivity * (exact * dot(k, k) + cosine * -dot(g, k)) * 0.5;
  MultiFab phi(layout, 1, 0, type);
  StaggeredMultigrid(layout, type, walls, op).solve(phi, sampled(layout, type, f, geom), {.tolerance = 1e-8});
  return distance(phi, sampled(layout, type, exact, geom));
}

void expect_second_order(Material material) {
  for (const IndexType type : std::span(all_types).first(5)) {
    for (const WallKind kind :
         {WallKind::dirichlet, WallKind::neumann, WallKind::robin, WallKind::varying_robin}) {
      const double coarse = manufactured_error(10, type, kind, material);
      const double fine = manufactured_error(20, type, kind, material);
      EXPECT_GT(coarse / fine, 3.4) << type << ", wall " << static_cast<int>(kind);
      EXPECT_LT(fine, 3e-3) << type << ", wall " << static_cast<int>(kind);
    }
  }
}

Wall electrode_on_insulator() {
  const auto disc = [](double x, double y, double) { return std::hypot(x - 0.5, y - 0.5) < 0.25 ? 1 : 0; };
  return Wall::where(disc, Wall::dirichlet(1), Wall::even());
}

}  // namespace

TEST(Order, StaggeredWithUniformCoefficients) { expect_second_order(Material::uniform); }
TEST(Order, StaggeredWithCoefficientsOnTheirOwnPoints) { expect_second_order(Material::on_own_points); }
TEST(Order, StaggeredWithCoefficientsOnCells) { expect_second_order(Material::on_cells); }

TEST(StaggeredSolution, LayersInSeriesAreExact) {
  // Permittivities of 1 and 80, with a last layer of 4 that is one cell thick.
  const Geometry geom(Box(0, {3, 2, 7}), {0, 0, 0}, {1, 1, 8}, {true, false, false});
  const auto permittivity = [](double, double, double z) { return z < 3 ? 1 : z < 7 ? 80 : 4; };
  const auto resistance = [](double, double, double z) {
    return std::min(z, 3.0) + std::clamp(z - 3, 0.0, 4.0) / 80 + std::max(z - 7, 0.0) / 4;
  };
  const Layout layout = chopped(geom, 3);
  const MultiFab cells = sampled(layout, IndexType::cell(), permittivity, geom);
  for (const IndexType type : all_types) {
    for (const Wall& top : {Wall::dirichlet(resistance), Wall::neumann(0.25)}) {
      const Walls walls = Walls(geom).set(Wall::even()).set(2, Side::lo, Wall::odd()).set(2, Side::hi, top);
      StaggeredMultigrid solver(layout, type, walls, {.b_faces = {&cells, &cells, &cells}});
      MultiFab phi(layout, 1, 0, type);
      solver.solve(phi, phi, {.tolerance = 1e-13});
      EXPECT_LT(distance(phi, sampled(layout, type, resistance, geom)), 1e-10) << type;
      std::array<MultiFab, 3> fluxes = solver.fluxes(phi);
      EXPECT_NEAR(fluxes[2].min(), -1, 1e-9) << type;
      EXPECT_NEAR(fluxes[2].max(), -1, 1e-9) << type;
    }
  }
}

TEST(StaggeredSolution, CellsSideBySideAreAveraged) {
  const Geometry geom(Box(0, {3, 0, 3}), {0, 0, 0}, {4, 1, 1}, {true, true, false});
  const Layout layout = chopped(geom, 2);
  const MultiFab cells = field_of(layout, [](const IntVect& p) { return 1 << p[0]; });
  const Walls walls = Walls(geom).set(Wall::dirichlet([](double, double, double z) { return -z; }));
  StaggeredMultigrid solver(layout, IndexType::node(), walls, {.b_faces = {&cells, &cells, &cells}});
  MultiFab phi(layout, 1, 0, IndexType::node());
  solver.solve(phi, phi, {.tolerance = 1e-13});
  std::array<MultiFab, 3> fluxes = solver.fluxes(phi);
  const std::array means{4.5, 1.5, 3.0, 6.0, 4.5};
  EXPECT_TRUE(holds(fluxes[2], [&](const MFIter&, const IntVect& p, int) { return means[p[0]]; }, 1e-10));

  // With b = 0, the operator is A alone.
  solver.update_coefficients({.a = 1, .b = 0, .a_cells = &cells});
  phi.set(1);
  solver.apply(phi, phi);
  EXPECT_TRUE(
      holds(phi, [&](const MFIter&, const IntVect& p, int) { return p[2] % 4 == 0 ? 0 : means[p[0]]; }));
}

TEST(StaggeredSolution, AnElectrodePatchHoldsItsValueAndItsCurrentReachesTheGround) {
  const Geometry geom = unit_cube(12, /*periodic=*/false);
  const Layout layout = chopped(geom, 7);
  const Walls walls =
      Walls(geom).set(Wall::even()).set(2, Side::lo, Wall::odd()).set(2, Side::hi, electrode_on_insulator());
  StaggeredMultigrid solver(layout, IndexType::node(), walls);
  MultiFab phi(layout, 1, 0, IndexType::node());
  solver.solve(phi, phi);
  const HostFab<double> values = whole(phi);
  EXPECT_EQ(values(6, 6, 12), 1);
  EXPECT_EQ(values(8, 6, 12), 1);
  EXPECT_LT(values(9, 6, 12), 0.9);  // It is on the rim, which the condition leaves out.
  EXPECT_EQ(phi.min(), 0);
  EXPECT_EQ(phi.max(), 1);

  std::array<MultiFab, 3> fluxes = solver.fluxes(phi);
  const HostFab<double> upward = whole(fluxes[2]);
  std::array<double, 12> currents{};
  for_each_point(upward.box(), [&](const IntVect& p) {
    currents[p[2]] += volume_of(p, IndexType::edge(2), geom) * upward(p) / 144;
  });
  EXPECT_LT(currents[0], -0.5);
  for (const double current : currents) EXPECT_NEAR(current, currents[0], 1e-8);
}

TEST(StaggeredSolution, ExpressionsOnWallsGiveWhatHostFunctionsDo) {
  const Geometry geom(Box({-2, 3, 1}, {5, 8, 4}), {0, 0, 0}, {1, 1, 1}, {false, true, false});
  const Layout layout = chopped(geom, 3);
  const auto answer = [&](const Formula& patch, const Formula& value) {
    const Wall wall = Wall::where(patch, Wall::dirichlet(value), Wall::robin(value, 1, 2));
    MultiFab phi(layout, 1, 0, IndexType::node());
    StaggeredMultigrid(layout, IndexType::node(), Walls(geom).set(wall)).solve(phi, phi, {.time = 0.5});
    return phi;
  };
  const auto parsed = [](const std::string& text) {
    return defined("key: " + text)["key"].formula_in_time();
  };
  const MultiFab on_host = answer([](double x, double, double, double t) { return x <= t ? 1 : 0; },
                                  [](double x, double y, double z, double t) { return x + y * z + t; });
  EXPECT_EQ(whole(on_host)(2, 6, 5), 1.5);
  EXPECT_LT(distance(answer(parsed("x <= t"), parsed("x + y * z + t")), on_host), 1e-9);
}

TEST(StaggeredSolution, AModeIsFoundWithItsMeanKept) {
  // A cosine is an eigenvector on periodic and on insulated axes. The last two grids are flat along z.
  constexpr double pi = std::numbers::pi;
  const Formula mode = [](double x, double y, double) { return std::cos(2 * pi * x) * std::cos(2 * pi * y); };
  const double eigenvalue = std::pow(16 * std::sin(pi / 8), 2) + std::pow(12 * std::sin(pi / 6), 2);
  for (const Geometry& geom : {unit_cube({8, 6, 3}), unit_cube({8, 6, 3}, false), unit_cube({8, 6, 1}),
                               unit_cube({8, 6, 1}, false)}) {
    for (const IndexType type : all_types) {
      SCOPED_TRACE(detail::cat(type, " of ", geom.domain(), ", periodic ", geom.is_periodic(0)));
      const Layout layout = chopped(geom, 4);
      StaggeredMultigrid solver(layout, type, Walls(geom).set(Wall::even()));
      const MultiFab charged = sampled(layout, type, mode * eigenvalue + 2, geom);
      MultiFab phi = field_of(layout, [&](const IntVect& p) { return 5 + noise(first_copy(p, geom)); }, type);
      const HostFab<double> guess = whole(phi);
      const MultiFab exact = sampled(layout, type, mode + mean_by_volume(phi, geom), geom);
      EXPECT_THROW(solver.solve(phi, charged), InconsistentError);
      EXPECT_TRUE(every_copy_is(phi, guess, geom));
      EXPECT_NEAR(solver.solve(phi, charged, {.remove_mean = true}).removed_mean, 2, 1e-12);
      EXPECT_LT(distance(phi, exact), 1e-8);
      EXPECT_TRUE(every_copy_is(phi, whole(phi), geom));
      EXPECT_NEAR(solver.solve(phi, sampled(layout, type, mode * eigenvalue, geom)).removed_mean, 0, 1e-12);
    }
  }
}

TEST(StaggeredSolution, ASourceMayBeBalancedByTheWalls) {
  const Geometry geom = unit_cube({6, 4, 1}, /*periodic=*/false);
  const Layout layout = chopped(geom, 3);
  const Walls walls = Walls(geom).set(Wall::even()).set(0, Side::hi, Wall::neumann(-1));
  MultiFab phi(layout, 1, 0, IndexType::node());
  StaggeredMultigrid(layout, IndexType::node(), walls)
      .solve(phi, sampled(layout, IndexType::node(), 1, geom));
  const Formula parabola = [](double x, double, double) { return -x * x / 2; };
  const double mean = mean_by_volume(sampled(layout, IndexType::node(), parabola, geom), geom);
  EXPECT_LT(distance(phi, sampled(layout, IndexType::node(), parabola + -mean, geom)), 1e-9);
}

TEST(StaggeredSolution, NodesInsideAnInsulatorKeepTheirValues) {
  const Geometry geom = unit_cube({6, 4, 1}, /*periodic=*/false);
  const Layout layout = chopped(geom, 3);
  const MultiFab cells = field_of(layout, [](const IntVect& p) { return p[0] < 4 ? 1 : 0; });
  StaggeredMultigrid solver(layout, IndexType::node(), Walls(geom).set(Wall::even()),
                            {.b_faces = {&cells, &cells}});
  MultiFab phi = field_of(layout, [](const IntVect& p) { return p[0]; }, IndexType::node());
  const MultiFab f = field_of(layout, [](const IntVect& p) { return p[0] <= 4 ? 3 : 0; }, IndexType::node());
  EXPECT_NEAR(solver.solve(phi, f, {.remove_mean = true}).removed_mean, 3, 1e-13);
  EXPECT_TRUE(
      holds(phi, [](const MFIter&, const IntVect& p, int) { return p[0] <= 4 ? 10 / 4.5 : p[0]; }, 1e-8));
}

TEST(StaggeredSolution, AnInsulatedStepConserves) {
  const Geometry geom = unit_cube({7, 6, 5}, /*periodic=*/false);
  const Layout layout = for_ranks(geom);
  MultiFab phi = field_of(layout, [](const IntVect& p) { return 1 + noise(p); }, IndexType::node());
  const double before = mean_by_volume(phi, geom);
  StaggeredMultigrid(layout, IndexType::node(), Walls(geom).set(Wall::even()), {.a = 1, .b = 0.1})
      .solve(phi, phi, {.tolerance = 1e-3});
  EXPECT_NEAR(mean_by_volume(phi, geom), before, 1e-14);
}

TEST(Large, StaggeredIterationsAreNearThoseOnCells) {
  const Geometry geom = unit_cube(32, /*periodic=*/false);
  const Layout layout = for_ranks(geom);
  const Walls insulated = Walls(geom).set(Wall::even());
  for (const Walls& walls :
       {Walls(unit_cube(32)), Walls(geom).set(Wall::odd()), insulated, Walls(geom).set(Wall::robin(1, 1, 0)),
        Walls(insulated).set(2, Side::hi, electrode_on_insulator())}) {
    const auto source = [&](IndexType type) {
      return field_of(layout, [](const IntVect& p) { return 1 + noise(p); }, type);
    };
    MultiFab cells(layout, 1, 0);
    const int on_cells = Multigrid(layout, walls).solve(cells, source({}), {.remove_mean = true}).iterations;
    for (const IndexType type : {IndexType::node(), IndexType::face(2)}) {
      MultiFab phi(layout, 1, 0, type);
      EXPECT_LE(
          StaggeredMultigrid(layout, type, walls).solve(phi, source(type), {.remove_mean = true}).iterations,
          on_cells + 4)
          << type;
    }
  }
}

}  // namespace ashlar::test::staggered
