// Diffusion as a C++ program uses it. heat3d's tests compare it with published cases.
#include "support/defined.hpp"
#include "support/expect.hpp"
#include "support/fields.hpp"
#include "support/random_mesh.hpp"

namespace ashlar::test {
namespace {

Formula law_in_phi(const std::string& text) {
  return defined("", {"key=" + text})["key"].formula_in_time({"phi"});
}

DiffusionProblem nonlinear_problem(const Geometry& geom) {
  Walls walls(geom);
  const Wall furnace = Wall::heat_transfer(
      {.h = 3, .ambient = 280, .emissivity = 0.3, .surroundings = [](double t) { return 400 + t; }});
  walls.set(
      Wall::where([](double x, double y, double z) { return x + y < z; }, Wall::dirichlet(310), furnace));
  return {.walls = walls,
          .capacity = law_in_phi("2 + sin(x) + phi/300"),
          .conductivity = {law_in_phi("(300/phi)^1.3"), 2,
                           [](double x, double, double) { return 2 + std::cos(x); }},
          .source = law_in_phi("50*t - phi/10")};
}

TEST(Diffusion, GivesOneRanksBitsAndKeepsTheBalanceOnAnyLayout) {
  using enum DiffusionMethod;
  constexpr std::array methods{forward_euler, backward_euler, crank_nicolson, tr_bdf2, steady};
  for (unsigned seed = 0; seed < 2 * methods.size(); ++seed) {
    Random random(seed);
    const Geometry geom = random.geometry(1, 6);
    const DiffusionMethod method = methods.at(seed % methods.size());
    const auto run = [&](const Layout& layout) {
      MultiFab phi(layout, 1, 0);
      HeatBalance balance;
      Diffusion heat(phi, nonlinear_problem(geom), {.method = method, .balance = &balance});
      assign_valid(phi, [](const IntVect& p, int) { return 300 + 20 * std::sin(tag(p)); });
      StepControl control = heat.start(0);
      if (method == forward_euler || method == tr_bdf2) {
        double time = 0;
        for (int steps = 0; steps < 2;) {
          const double dt = std::min(0.9 * control.dt, 0.01);
          if (!heat.try_step(time, dt, control)) continue;
          time += dt;
          ++steps;
        }
      } else {
        heat.step(0, 0.01);
      }
      EXPECT_NEAR(balance.stored, balance.supplied, 1e-6 * std::abs(balance.stored)) << seed;
      EXPECT_EQ(balance.stored == 0, method == steady);
      return gather(phi, geom.domain()).values();
    };
    EXPECT_EQ(run(random_layout(random, geom.domain(), 4)),
              run(Layout(BoxArray(geom.domain(), 99), Comm(MPI_COMM_SELF))))
        << seed;
  }
}

// A cell's rate and stability limit, face by face. Each lo wall holds phi at 2, and each hi wall lets 3 in.
template <class Phi>
std::pair<double, double> by_faces(const DiffusionProblem& problem, const Phi& phi, const IntVect& cell,
                                   double time) {
  const Geometry& geom = problem.walls.geometry();
  const Box domain = geom.domain();
  const auto at = [&](const Formula& formula, const IntVect& p) {
    return formula(geom.position(p), time, std::array{phi(p)});
  };
  double rate = at(problem.source, cell);
  double conductance = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (geom.is_flat(axis)) continue;
    const double dx = geom.cell_size()[axis];
    const double own = at(problem.conductivity[axis], cell);
    double both = 0;
    for (const int side : {-1, 1}) {
      IntVect other = cell + side * IntVect::unit(axis);
      if (!domain.contains(other) && !geom.is_periodic(axis)) {
        rate += side < 0 ? 2 * own * (2 - phi(cell)) / (dx * dx) : 3 / dx;
        both += own;
        continue;
      }
      if (!domain.contains(other)) other[axis] -= side * domain.size()[axis];
      const double beyond = at(problem.conductivity[axis], other);
      const double face = own == 0 || beyond == 0 ? 0 : 2 / (1 / own + 1 / beyond);
      rate += face * (phi(other) - phi(cell)) / (dx * dx);
      both += face;
    }
    conductance += std::max(both, 2 * own) / (dx * dx);
  }
  return {rate / at(problem.capacity, cell), at(problem.capacity, cell) / conductance};
}

TEST(Diffusion, AnExplicitStepIsTheSumOverFaces) {
  const Formula patchy = law_in_phi("phi < 0.9 ? 0 : phi^2");
  const std::array<std::array<Formula, 3>, 4> conductivities{
      {{3, 3, 3}, {1, 0, 5}, {patchy, patchy, patchy}, {2, patchy, law_in_phi("2 + sin(x*z)")}}};
  const auto initial = [](const IntVect& p) { return 1 + std::sin(tag(p)) / 4; };
  for (unsigned seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Geometry geom = random.geometry(1, 11);
    DiffusionProblem problem{.walls = Walls(geom),
                             .capacity = (seed & 4) != 0 ? law_in_phi("2 + cos(y)") : 7,
                             .conductivity = conductivities.at(seed % 4),
                             .source = law_in_phi((seed & 8) != 0 ? "sin(x - t)" : "5*t")};
    for (int axis = 0; axis < 3; ++axis) {
      if (geom.is_periodic(axis)) continue;
      problem.walls.set(axis, Side::lo, Wall::dirichlet(2))
          .set(axis, Side::hi, Wall::heat_transfer({.flux = 3}));
    }
    double limit = 1e9;
    for_each_point(geom.domain(), [&](const IntVect& p) {
      limit = std::min(limit, by_faces(problem, initial, p, 1).second);
    });
    if (limit == 1e9) continue;

    MultiFab phi(random_layout(random, geom.domain(), 9), 1, 0);
    Diffusion heat(phi, problem, {.method = DiffusionMethod::forward_euler});
    const double dt = limit / 1000;
    for (const bool is_tried : {false, true}) {
      assign_valid(phi, [&](const IntVect& p, int) { return initial(p); });
      StepControl control;
      EXPECT_FALSE(heat.try_step(1, 1.001 * limit, control));
      EXPECT_NEAR(control.dt, limit, 1e-14 * limit);
      EXPECT_EQ(control.dt, heat.stability_limit(1));
      is_tried ? void(heat.try_step(1, dt, control)) : void(heat.step(1, dt));
      const std::vector<double> values = gather(phi, geom.domain()).values();
      for (std::int64_t n = 0; n < std::ssize(values); ++n) {
        const IntVect p = detail::nth_point(geom.domain(), n);
        ASSERT_NEAR(values[n], initial(p) + dt * by_faces(problem, initial, p, 1).first, 1e-15) << p;
      }
    }
  }
}

// k = 4 conducts 8 a second from 5 to a wall at 3, which convects it into a bath at 1.
TEST(Diffusion, FlowsAndProbesFindTheWallsOwnTemperature) {
  const Geometry geom = unit_cube({6, 3, 1}, false);
  DiffusionProblem problem{.walls = Walls(geom).set(Wall::even()), .conductivity = {4, 7, 7}};
  problem.walls.set(0, Side::lo, Wall::dirichlet(5))
      .set(0, Side::hi, Wall::heat_transfer({.h = 4, .ambient = 1}));
  MultiFab phi(chopped(geom, 2), 1, 0);
  HeatFlows flows(phi, problem);
  EXPECT_EQ(flows.mean_ambient(0), 3);
  Diffusion(phi, problem, {.method = DiffusionMethod::steady}).step(0, 0);
  EXPECT_NEAR(flows.wall(0, Side::lo, 0), 8, 1e-8);
  EXPECT_NEAR(flows.wall(0, Side::hi, 0), -8, 1e-8);
  EXPECT_NEAR(probe(phi, walls_for_probes(problem), 0, {1, 1, 0}), 3, 1e-8);
  EXPECT_TRUE(fails_with("only for a Diffusion", [&] { phi.fill_boundary(problem.walls, 0); }));
  EXPECT_TRUE(fails_with("is heat_transfer", [&] { Multigrid(phi.layout(), problem.walls); }));
}

TEST(Diffusion, TheSourcesPowerIsTheSumOverCellsOnAnyLayout) {
  const Geometry geom = unit_cube({520, 3, 2});
  const DiffusionProblem problem{.walls = Walls(geom), .source = law_in_phi("phi*exp(x - t) - y*z")};
  const auto initial = [](const IntVect& p, int) { return 2 + std::sin(tag(p)); };
  long double sum = 0;
  for_each_point(geom.domain(), [&](const IntVect& p) {
    sum += problem.source(geom.position(p), 0.5, std::array{initial(p, 0)});
  });
  const auto power = [&](const IntVect& box_size) {
    MultiFab phi(chopped(geom, box_size), 1, 0);
    assign_valid(phi, initial);
    return HeatFlows(phi, problem).source(0.5);
  };
  EXPECT_NEAR(power(520), static_cast<double>(sum / geom.domain().num_points()), 1e-13);
  EXPECT_EQ(power(520), power({37, 2, 1}));
}

TEST(Diffusion, AFailedStepLeavesPhi) {
  const Geometry geom = unit_cube({4, 2, 2});
  MultiFab phi(chopped(geom, 2), 1, 0);
  Diffusion heat(phi, {.walls = Walls(geom), .capacity = law_in_phi("2 - phi"), .source = 1});
  phi.set(1);
  EXPECT_TRUE(fails_with("it must be above 0", [&] { heat.step(0, 9); }));
  EXPECT_EQ(phi.sum(), 16);
  heat.step(0, 0.375);
  EXPECT_NEAR(phi.max(), 1.5, 1e-9);
}

}  // namespace
}  // namespace ashlar::test
