// Runge-Kutta against exact solutions, the CFL limit, scratch memory, and keyed random numbers.
#include <cmath>

#include "support/fields.hpp"

namespace ashlar::test {
namespace kernels {

// One cell between Dirichlet walls at sin t. The ghost is 2 sin t - u, so this is du/dt = -u^2 + sin^2 t +
// cos t, whose solution is sin t, and the forcing is right only if the ghosts have the stage's time.
void riccati(MultiFab& dudt, const MultiFab& field, double time) {
  const double cosine = std::cos(time);
  ParallelFor(
      std::tie(dudt, field), KOKKOS_LAMBDA(int i, int j, int k, Array4<double> rate, Array4<const double> u) {
        for (int n = 0; n < 2; ++n) {
          const double wall = (u(i - 1, j, k, n) + u(i, j, k, n)) / 2;
          rate(i, j, k, n) = wall * wall - u(i, j, k, n) * u(i, j, k, n) + cosine;
        }
      });
}

// Along x, du/dt is the sum of the two neighbours.
void neighbours(MultiFab& dudt, const MultiFab& field, double /*time*/) {
  ParallelFor(
      std::tie(dudt, field), KOKKOS_LAMBDA(int i, int j, int k, Array4<double> rate, Array4<const double> u) {
        for (int n = 0; n < 2; ++n) rate(i, j, k, n) = u(i - 1, j, k, n) + u(i + 1, j, k, n);
      });
}

double limit_of_speeds(const MultiFab& speeds, const Geometry& geom) {
  return cfl_limit(
      speeds, geom, KOKKOS_LAMBDA(int i, int j, int k, Array4<const double> u) {
        return RealVect(u(i, j, k, 0), u(i, j, k, 1), u(i, j, k, 2));
      });
}

// Adds tag(i + 1, j, k) to each cell, through scratch that is dropped with its kernels still queued.
void add_through_scratch(MultiFab& field) {
  for (const MFIter& mfi : field.mfiter({64, 5, 3})) {
    const auto u = field.array(mfi);
    ScratchFab<int> scratch(grow(mfi.tilebox(), 1), 2);
    const auto s = scratch.array();
    ParallelFor(s.box(), KOKKOS_LAMBDA(int i, int j, int k) { s(i, j, k, 1) = i + 100 * j + 10000 * k; });
    ParallelFor(mfi.tilebox(), KOKKOS_LAMBDA(int i, int j, int k) { u(i, j, k) += s(i + 1, j, k, 1); });
  }
  for (const double sign : {1, -1}) {
    MultiFab scratch = MultiFab::scratch(field.layout(), 1, 0);
    scratch.set(sign);
    field.add(scratch);
  }
}

void draw(MultiFab& field, const CellRandom random) {
  ParallelFor(
      field, KOKKOS_LAMBDA(int i, int j, int k, Array4<double> u) {
        u(i, j, k, 0) = random.uniform(i, j, k);
        u(i, j, k, 1) = random.normal(i, j, k);
      });
}

}  // namespace kernels

namespace {

double error_after(RungeKutta::Method method, int steps) {
  const Geometry geom(Box(0, {0, 3, 1}), {0, 0, 0}, {1, 1, 1}, {false, true, true});
  MultiFab u(chopped(geom, 1), 2, {1, 0, 0});
  RungeKutta stepper(u, Walls(geom).set(Wall::dirichlet([](double t) { return std::sin(t); })), method);
  for (int n = 0; n < steps; ++n) stepper.step(1.0 * n / steps, 1.0 / steps, kernels::riccati);
  return std::max(std::abs(u.min(0) - std::sin(1.0)), std::abs(u.max(1) - std::sin(1.0)));
}

int allocations = 0;

constexpr std::array methods = {RungeKutta::Method::ssp2, RungeKutta::Method::ssp3, RungeKutta::Method::rk4};

void unit_rate(MultiFab& dudt, const MultiFab& /*field*/, double /*time*/) { dudt.set(1); }

// Zero where every valid point is as expected.
template <class Expected>
double distance(const MultiFab& field, const Expected& expected) {
  MultiFab difference(field.layout(), field.ncomp(), 0, field.type());
  assign_valid(difference, expected);
  difference.add(field, -1);
  return norm_inf(difference);
}

}  // namespace

TEST(RungeKutta, HasItsOrderWithWallsThatVaryInTime) {
  using enum RungeKutta::Method;
  for (const auto& [method, order] : {std::pair(ssp2, 2), std::pair(ssp3, 3), std::pair(rk4, 4)}) {
    EXPECT_NEAR(std::log2(error_after(method, 20) / error_after(method, 40)), order, 0.1);
  }
}

TEST(RungeKutta, LeavesPointsOnADirichletWallAtItsValue) {
  const Geometry geom(Box(0, 3), {0, 0, 0}, {1, 1, 1}, {false, false, true});
  Walls walls = Walls(geom).set(Wall::even()).set(0, Side::lo, Wall::dirichlet(0));
  walls.set(1, Side::hi, Wall::dirichlet([](double x, double, double, double t) { return x - t; }), 1);
  for (const RungeKutta::Method method : methods) {
    for (const IndexType type : {IndexType::face(0), IndexType::face(1), IndexType::node()}) {
      for (const int nghost : {0, 1}) {
        MultiFab u(chopped(geom, 2), 2, nghost, type);
        RungeKutta(u, walls, method).step(2, 0.75, unit_rate);
        const auto expected = [&](const IntVect& p, int n) {
          if (n == 1 && p[1] == 4) return geom.position(p, type)[0] - 2.75;
          return p[0] == 0 && type.nodal()[0] == 1 ? 0 : 0.75;
        };
        EXPECT_LT(distance(u, expected), 1e-15) << type;
      }
    }
  }
}

TEST(RungeKutta, GivesEveryStageTheGhostsThatNoBoxCovers) {
  // Each box is one cell between two holes, and the first reaches its hole across the period.
  const Geometry geom(Box(0, {5, 0, 0}), {0, 0, 0}, {1, 1, 1}, {true, true, true});
  const Layout layout(BoxArray({Box(0, 0), Box({2, 0, 0}, {2, 0, 0}), Box({4, 0, 0}, {4, 0, 0})}), world());
  for (const RungeKutta::Method method : methods) {
    MultiFab u(layout, 2, {1, 0, 0});
    RungeKutta stepper(u, Walls(geom), method);
    for (const double scale : {1, 0, -2}) {
      assign(u, [&](const MFIter&, const IntVect& p, int n) { return scale * (p[0] + n); });
      stepper.step(0, 0.75, kernels::neighbours);
      EXPECT_LT(distance(u, [&](const IntVect& p, int n) { return 2.5 * scale * (p[0] + n); }), 1e-14);
    }
    // Ghosts that nothing reads need not be set.
    MultiFab bare(layout, 2, {1, 0, 0});
    RungeKutta(bare, Walls(geom), method).step(0, 0.75, unit_rate);
    EXPECT_NEAR(bare.sum(), 3 * 0.75, 1e-15);
  }
}

TEST(RungeKutta, EvaluatesWallsOnlyAtTheTimesGiven) {
  const Geometry geom = unit_cube({4, 1, 1}, false);
  MultiFab u(chopped(geom, 2), 1, geom.reach(1), IndexType::face(0));
  Walls walls = Walls(geom).set(0, Wall::dirichlet([](double t) { return 1 / t; }));
  RungeKutta(u, walls, RungeKutta::Method::ssp2).step(1, 1, unit_rate);
  EXPECT_EQ(u.min(), 0.5);
  // What does not vary in time is still checked at once.
  walls.set(0, Side::hi, Wall::robin(0, 0, 1));
  EXPECT_TRUE(fails_with("determines no value", [&] { RungeKutta(u, walls, RungeKutta::Method::ssp2); }));
}

TEST(RungeKutta, RefusesAFieldThatHasChangedShape) {
  const Geometry geom = unit_cube(4);
  MultiFab u(chopped(geom, 2), 2, 1);
  RungeKutta stepper(u, Walls(geom), RungeKutta::Method::ssp2);
  u = MultiFab(u.layout(), 3, 1);
  EXPECT_TRUE(fails_with("have changed", [&] { stepper.step(0, 1, kernels::riccati); }));
}

TEST(Cfl, SumsTheAxesOfTheFastestCell) {
  const Geometry geom = unit_cube({8, 1, 4});
  MultiFab speeds(chopped(geom, 2), 3, 0);
  EXPECT_EQ(kernels::limit_of_speeds(speeds, geom), std::numeric_limits<double>::infinity());
  assign_valid(speeds, [](const IntVect& p, int n) {
    return p == IntVect(5, 0, 3) ? -1.0 - n : n == 0 ? 2.0 : 0.0;
  });
  EXPECT_EQ(kernels::limit_of_speeds(speeds, geom), 1.0 / (1 * 8 + 3 * 4));
}

TEST(Scratch, OutlivesItsKernelsAndStopsAllocating) {
  namespace tools = Kokkos::Tools::Experimental;
  MultiFab field(chopped(unit_cube({40, 17, 10}), {40, 9, 7}), 1, 0);
  for (int n = 0; n < 2; ++n) kernels::add_through_scratch(field);
  const tools::EventSet before = tools::get_callbacks();
  tools::set_allocate_data_callback(
      [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t) { ++allocations; });
  kernels::add_through_scratch(field);
  tools::set_callbacks(before);
  EXPECT_EQ(allocations, 0);
  for (int n = 0; n < 5; ++n) kernels::add_through_scratch(field);
  EXPECT_TRUE(holds(field, [](const MFIter&, const IntVect& p, int) { return 8 * (tag(p) + 1); }));
}

TEST(CellRandom, HasTheRightMomentsAndNoLikenessBetweenSteps) {
  const Layout layout(BoxArray(Box(-16, 15), 11), world());
  const double count = 32 * 32 * 32;
  const double margin = 5 / std::sqrt(count);
  MultiFab now(layout, 2, 0);
  MultiFab next(layout, 2, 0);
  kernels::draw(now, CellRandom(3, std::int64_t{1} << 40));
  kernels::draw(next, CellRandom(3, std::int64_t{1} << 41));
  EXPECT_GE(now.min(0), 0);
  EXPECT_LT(now.max(0), 1);
  EXPECT_NEAR(now.sum(0) / count, 0.5, 0.3 * margin);
  EXPECT_NEAR(dot(now, now, 0) / count, 1.0 / 3, 0.3 * margin);
  EXPECT_NEAR(now.sum(1) / count, 0, margin);
  EXPECT_NEAR(dot(now, now, 1) / count, 1, 1.5 * margin);
  EXPECT_NEAR(norm1(now, 1) / count, std::sqrt(2 / std::acos(-1.0)), margin);
  EXPECT_NEAR(dot(now, next, 1) / count, 0, margin);
}

}  // namespace ashlar::test
