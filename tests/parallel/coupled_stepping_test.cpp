// Runge-Kutta over several fields, against an exact wave on a staggered grid, and steps that are rejected.
#include <bit>
#include <cmath>

#include "support/fields.hpp"

namespace ashlar::test {
namespace acoustics {

using Read = const Array4<const double>&;
using Write = const Array4<double>&;
using Method = RungeKutta::Method;

constexpr std::array orders = {std::pair(Method::ssp2, 2), std::pair(Method::ssp3, 3),
                               std::pair(Method::rk4, 4)};

constexpr double dx = 1.0 / 6;
constexpr double dy = 1.0 / 4;
const Geometry geom = unit_cube({6, 4, 1}, false);

// dp/dt = -du/dx - dv/dy, du/dt = -dp/dx and dv/dt = -dp/dy, with p on cells and u and v on their faces.
void set_rates(MultiFab& dp, MultiFab& du, MultiFab& dv, const MultiFab& p, const MultiFab& u,
               const MultiFab& v) {
  ParallelFor(
      std::tie(dp, u, v), KOKKOS_LAMBDA(int i, int j, int k, Write rate, Read x, Read y) {
        rate(i, j, k) = (x(i, j, k) - x(i + 1, j, k)) / dx + (y(i, j, k) - y(i, j + 1, k)) / dy;
      });
  for (MultiFab* faces : {&du, &dv}) {
    const IntVect step = faces->type().nodal();
    const double h = faces == &du ? dx : dy;
    ParallelFor(
        std::tie(*faces, p), KOKKOS_LAMBDA(int i, int j, int k, Write rate, Read q) {
          rate(i, j, k) = (q(IntVect(i, j, k) - step) - q(i, j, k)) / h;
        });
  }
}

// A plane wave solves the equations on the grid exactly, so all the error is the steps'.
constexpr double kx = 2;
constexpr double ky = 3;
const double grid_kx = 2 / dx * std::sin(kx * dx / 2);
const double grid_ky = 2 / dy * std::sin(ky * dy / 2);
const double omega = std::hypot(grid_kx, grid_ky);

Formula wave(double amplitude) {
  return
      [=](double x, double y, double, double t) { return amplitude * std::cos(kx * x + ky * y - omega * t); };
}

// The x walls impose u, and the y walls p, as the mean of a ghost and its mirror.
struct Sound {
  Layout layout;
  Method method;
  MultiFab p{layout, 1, geom.reach(1)};
  MultiFab u{layout, 1, 0, IndexType::face(0)};
  MultiFab v{layout, 1, {0, 2, 0}, IndexType::face(1)};
  Walls even = Walls(geom).set(Wall::even());
  Walls p_walls = Walls(even).set(1, Wall::dirichlet(wave(std::cos(ky* dy / 2))));
  Walls u_walls = Walls(even).set(0, Wall::dirichlet(wave(grid_kx / omega)));
  RungeKutta stepper{{{p, p_walls, {.faces_only = true}}, {u, u_walls}, {v, even}}, method};

  Sound(Layout boxes, Method scheme) : layout(std::move(boxes)), method(scheme) {
    for (const auto& [field, amplitude] : amplitudes()) field->set(wave(amplitude), geom);
  }

  std::array<std::pair<MultiFab*, double>, 3> amplitudes() {
    return {{{&p, 1}, {&u, grid_kx / omega}, {&v, grid_ky / omega}}};
  }

  void operator()(const RungeKutta::Stage& stage) const {
    set_rates(stage.rate(p), stage.rate(u), stage.rate(v), stage.value(p), stage.value(u), stage.value(v));
  }

  void run(int steps, double end) {
    for (int n = 0; n < steps; ++n) stepper.step(end * n / steps, end / steps, *this);
  }

  // This rank's points, ghosts included.
  std::vector<std::uint64_t> bits() {
    std::vector<std::uint64_t> all;
    for (const auto& [field, amplitude] : amplitudes()) {
      for (const MFIter& mfi : field->mfiter()) {
        const HostBox<double> box(*field, mfi);
        for (const double value : box.values) all.push_back(std::bit_cast<std::uint64_t>(value));
      }
    }
    return all;
  }
};

double difference(const MultiFab& a, const MultiFab& b) {
  MultiFab copy(a.layout(), 1, 0, a.type());
  copy.copy_from(b);
  copy.add(a, -1);
  return norm_inf(copy);
}

double error_after(Method method, int steps) {
  constexpr double end = 0.5;
  Sound sound(chopped(geom, 3), method);
  sound.run(steps, end);
  double error = 0;
  for (const auto& [field, amplitude] : sound.amplitudes()) {
    MultiFab exact(field->layout(), 1, 0, field->type());
    exact.set(wave(amplitude), geom, 0, end);
    error = std::max(error, difference(exact, *field));
  }
  return error;
}

TEST(CoupledSteps, HaveTheirOrderOnAStaggeredGridWithWallsThatVaryInTime) {
  for (const auto& [method, order] : orders)
    EXPECT_NEAR(std::log2(error_after(method, 20) / error_after(method, 40)), order, 0.15);
}

TEST(CoupledSteps, HaveTheSameBitsOnAnyBoxes) {
  Random random(13);
  for (const auto& [method, order] : orders) {
    Sound whole(chopped(geom, 6), method);
    Sound cut(random_layout(random, geom.domain(), 2 * order), method);
    whole.run(3, 0.1);
    cut.run(3, 0.1);
    EXPECT_EQ(difference(whole.p, cut.p) + difference(whole.u, cut.u) + difference(whole.v, cut.v), 0);
  }
}

TEST(CoupledSteps, ARetryIsAsIfNothingHadBeenTried) {
  for (const auto& [method, order] : orders) {
    Sound direct(chopped(geom, 3), method);
    Sound retried(direct.layout, method);
    // The fields are those of time 0, so the first fill changes valid points on the walls.
    for (const double time : {1.0, 1.0625}) {
      const auto before = retried.bits();
      const double greatest = retried.p.max();
      EXPECT_FALSE(retried.stepper.try_step(time, 0.125, retried, [&] {
        EXPECT_NE(retried.p.max(), greatest);
        return world().rank() != world().size() - 1;
      }));
      EXPECT_EQ(retried.bits(), before);
      EXPECT_TRUE(retried.stepper.try_step(time, 0.0625, retried, [] { return true; }));
      direct.stepper.step(time, 0.0625, direct);
      EXPECT_EQ(retried.bits(), direct.bits());
    }
  }
}

TEST(CoupledSteps, WhateverThrowsLeavesTheFieldsAsTheyWere) {
  Sound sound(chopped(geom, 3), Method::rk4);
  const auto before = sound.bits();
  const auto always = [] { return true; };
  const auto fail_late = [&](const RungeKutta::Stage& stage) {
    sound(stage);
    detail::require(stage.time() < 1.1, "no rate");
  };
  EXPECT_TRUE(fails_with("no rate", [&] { (void)sound.stepper.try_step(1, 0.125, fail_late, always); }));
  EXPECT_EQ(sound.bits(), before);
  EXPECT_TRUE(fails_with("no verdict", [&] {
    (void)sound.stepper.try_step(1, 0.125, sound, []() -> bool { throw Error("no verdict"); });
  }));
  EXPECT_EQ(sound.bits(), before);

  // A wall that has no value at the end of the long step serves for the short one.
  const Walls expiring =
      Walls(sound.even).set(0, Wall::dirichlet([](double t) { return t < 1.1 ? t : NAN; }));
  RungeKutta stepper({{sound.p, sound.p_walls}, {sound.u, expiring}, {sound.v, sound.even}}, Method::ssp3);
  EXPECT_TRUE(fails_with("finite", [&] { (void)stepper.try_step(1, 0.125, sound, always); }));
  EXPECT_EQ(sound.bits(), before);
  EXPECT_TRUE(stepper.try_step(1, 0.0625, sound, always));
  EXPECT_EQ(sound.u.max(), 1.0625);
}

TEST(CoupledSteps, HalvingFindsAStepThatKeepsOneFieldPositive) {
  MultiFab u(chopped(geom, 3), 2, 0);
  u.set(1);
  RungeKutta stepper(u, Walls(geom).set(Wall::even()), Method::ssp2);
  const auto drain = [](MultiFab& rate, const MultiFab&, double) { rate.set(-3); };
  double dt = 1;
  while (!stepper.try_step(0, dt, drain, [&] { return u.min(1) > 0; })) dt /= 2;
  EXPECT_EQ(dt, 0.25);
  EXPECT_TRUE(holds(u, [](const MFIter&, const IntVect&, int) { return 0.25; }));
}

TEST(CoupledSteps, RefuseWhatTheyCannotStep) {
  Sound s(chopped(geom, 3), Method::ssp2);
  EXPECT_TRUE(fails_with("is empty", [] { RungeKutta({}, Method::ssp2); }));
  EXPECT_TRUE(fails_with("field 0 is in the list more than once",
                         [&] { RungeKutta({{s.p, s.even}, {s.p, s.p_walls}}, Method::ssp2); }));
  EXPECT_TRUE(
      fails_with("no condition", [&] { RungeKutta({{s.p, s.even}, {s.u, Walls(geom)}}, Method::ssp2); }));
  EXPECT_TRUE(fails_with("there are 3 fields",
                         [&] { s.stepper.step(0, 1, [](MultiFab&, const MultiFab&, double) {}); }));
  EXPECT_TRUE(fails_with("one of the fields", [&] {
    s.stepper.step(0, 1, [&](const RungeKutta::Stage& stage) { stage.rate(stage.rate(s.p)); });
  }));
}

// What a driver with fills of its own relies on. The right-hand side here is t^(order - 1).
TEST(CoupledSteps, AStagesWeightIsItsSlopesPartInTheStep) {
  for (const auto& [method, order] : orders) {
    MultiFab u(chopped(geom, 3), 1, 0);
    detail::StageFields work(u, method == Method::rk4);
    double total = 0;
    for (const detail::RungeKuttaStage& stage : detail::stages_of(method, 1, 2)) {
      work.slope(stage).set(std::pow(stage.time, order - 1));
      work.combine(stage);
      total += stage.weight * std::pow(stage.time, order - 1);
    }
    EXPECT_NEAR(total, (std::pow(3, order) - 1) / order, 1e-14);
    EXPECT_NEAR(u.max(), total, 1e-14);
  }
}

}  // namespace acoustics
}  // namespace ashlar::test
