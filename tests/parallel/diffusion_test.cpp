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
