// The error of a converged solve, on problems where a small residual proves little.
#include "multigrid/direct_solve.hpp"

namespace ashlar::test {
namespace {

double log_uniform(Random& random, double lo, double hi) { return lo * std::pow(hi / lo, random.real(0, 1)); }

// From 0 in the poorest conductor to 1 in the best, given a cell and its place in the unit cube.
using Pattern = std::function<double(const IntVect& cell, const RealVect& x)>;

Pattern random_pattern(Random& random) {
  const int salt = random.between(0, 999);
  const double size = random.real(0.15, 0.35);
  const int blocks = random.between(2, 8);
  const auto radius = [](const RealVect& x) { return std::hypot(x[0] - 0.5, x[1] - 0.5, x[2] - 0.5); };
  const Pattern patterns[] = {
      [=](const IntVect&, const RealVect& x) { return std::abs(std::abs(x[0] - 0.5) - size) > 0.1; },
      [=](const IntVect&, const RealVect& x) { return radius(x) < size; },
      [=](const IntVect&, const RealVect& x) { return radius(x) > size; },
      [=](const IntVect&, const RealVect& x) { return std::abs(radius(x) - size) > 0.07; },
      [=](const IntVect&, const RealVect& x) {
        return (int(blocks * x[0]) + int(blocks * x[1]) + int(blocks * x[2])) % 2;
      },
      [=](const IntVect&, const RealVect& x) {
        return (1 + noise({int(blocks * x[0]), int(blocks * x[1]), int(blocks * x[2])}, salt)) / 2;
      },
      [=](const IntVect&, const RealVect& x) {
        return (1 + std::sin(blocks * x[0]) * std::cos(9 * x[1] + x[2])) / 2;
      },
      [=](const IntVect& cell, const RealVect&) { return noise(cell, salt) > 2 * size - 0.4; },
      [=](const IntVect& cell, const RealVect&) { return (1 + noise(cell, salt)) / 2; },
      {}};
  return patterns[random.between(0, 9)];
}

Geometry random_body(Random& random) {
  const IntVect shapes[] = {{random.between(8, 200), 1, 1},
                            {random.between(8, 40), random.between(8, 32), 1},
                            {random.between(8, 40), 1, random.between(8, 32)},
                            random.vect(5, 11)};
  const IntVect cells = shapes[random.between(0, 3)];
  const double length = random.coin() ? 1 : log_uniform(random, 1e-6, 1e3);
  RealVect hi(length, length, length);
  if (random.between(0, 3) == 0) hi[random.between(0, 2)] *= log_uniform(random, 1e-4, 1e2);
  return {Box(0, cells - 1), {0, 0, 0}, hi, {false, false, random.between(0, 3) == 0}};
}

// A steady state or a backward Euler step, in units of any size. Phi varies by about `spread`, round
// `offset`.
struct HardProblem : Problem {
  Conditions conditions = filled();
  double contrast = 1;

  explicit HardProblem(Random& random) : Problem{Walls(random_body(random))} {
    const RealVect extent = geom().hi();
    const double offset = random.coin() ? 300 : 0;
    const double spread = log_uniform(random, 1e-3, 1e2);
    const double best = random.coin() ? 1 : log_uniform(random, 1e-6, 1e6);
    const bool steady = random.coin();
    bool seals = false;
    b = best;
    if (const Pattern pattern = random_pattern(random)) {
      contrast = std::pow(10, random.between(0, 3) == 0 ? random.between(1, 5) : random.between(6, 12));
      seals = !steady && random.between(0, 3) == 0;  // The poorest conductor is then none at all.
      b_faces = between([=, ratio = contrast, size = geom().domain().size()](const IntVect& outside) {
        const IntVect p = max(0, min(outside, size - 1));
        const RealVect x((p[0] + 0.5) / size[0], (p[1] + 0.5) / size[1], (p[2] + 0.5) / size[2]);
        return seals && pattern(p, x) == 0 ? 0 : std::pow(ratio, pattern(p, x) - 1);
      });
    }
    const bool insulated = !steady && random.coin();
    for (int side = 0; side < 6 && !insulated; ++side)
      set_wall(random, side, steady && side == 0, offset + spread * random.real(0, 1), spread);
    for (int side = 0; side < 6; ++side) {
      const auto& [of_phi, of_slope, value] = conditions[side];
      if (!geom().is_periodic(side / 2))
        walls.set(side / 2, static_cast<Side>(side % 2), Wall::robin(of_phi, of_slope, value));
    }

    const double rate = best / (extent[0] * extent[0]);
    const double power = random.coin() ? 0 : spread * rate * (random.coin() ? 1 : 1 / contrast);
    const CellFunction source = [=](const IntVect& p) { return power * (1 + noise(p, 7)); };
    const double roughness = random.between(0, 2) == 0 ? 0 : spread;
    guess = [=](const IntVect& p) { return offset + roughness * (std::sin(0.2 * p[0]) + 0.1 * noise(p, 8)); };
    f = source;
    if (steady && random.coin()) guess = [](const IntVect&) { return 0.0; };
    if (steady) return;

    const double dt = log_uniform(random, 1e-14, 1e16) / rate;
    a = random.coin() ? 1 : 3e6;
    b *= a * dt;
    if (random.coin()) a_cells = [](const IntVect& p) { return p[0] % 8 < 3 ? 1 : 3e-4; };
    // What ties a sealed region down is then its capacity.
    const RealVect dx = geom().cell_size();
    if (seals) contrast = std::max(contrast, best * dt / std::pow(std::min({dx[0], dx[1], dx[2]}), 2));
    f = [=, unit = a, capacity = a_cells, old = guess](const IntVect& p) {
      return unit * ((capacity ? capacity(p) : 1) * old(p) + dt * source(p));
    };
  }

  static Conditions filled() {
    const std::array<Formula, 3> insulated = {0, 1, 0};
    return {insulated, insulated, insulated, insulated, insulated, insulated};
  }

  void set_wall(Random& random, int side, bool must_tie, double value, double spread) {
    const double length = geom().hi()[side / 2];
    const double biot = log_uniform(random, 1e-12, 1e3) / length;
    const auto patchy = [=, width = geom().hi()](double x, double y, double z) {
      return x / width[0] + y / width[1] + z / width[2] < 1.3 ? biot : 0;
    };
    const auto times_value = [=](double x, double y, double z) { return value * patchy(x, y, z); };
    const std::array<Formula, 3> choices[] = {{1, 0, value},
                                              {biot, 1, biot * value},
                                              {patchy, 1, times_value},
                                              {0, 1, log_uniform(random, 1e-9, 1) * spread / length},
                                              {0, 1, 0},
                                              {0, 1, 0}};
    conditions[side] = choices[random.between(0, must_tie ? 1 : 5)];
  }
};

// Over what is allowed: 1e-6 of the range, and a few roundings of the values.
double error_share(const std::vector<double>& got, const std::vector<double>& exact) {
  const auto [least, greatest] = std::ranges::minmax(exact);
  double error = 0;
  for (std::size_t n = 0; n < got.size(); ++n) error = Max{}(error, std::abs(got[n] - exact[n]));
  return error == 0 ? 0 : error / (1e-6 * (greatest - least) + 1e-13 * std::max(-least, greatest));
}

}  // namespace

TEST(Large, HardProblemsAreWithinAMillionthOfTheirRangeOrSaySo) {
  int refused = 0;
  const Comm self(MPI_COMM_SELF);
  for (int seed = world().rank(); seed < 400; seed += world().size()) {
    Random random(seed);
    const HardProblem problem(random);
    SCOPED_TRACE(detail::cat("seed ", seed, ", contrast ", problem.contrast));
    try {
      const Answer answer = problem.solve({BoxArray(problem.geom().domain(), 256), self});
      EXPECT_LE(error_share(values_of(answer.phi), solve_directly(problem, problem.conditions)), 1);
    } catch (const Error& error) {
      ++refused;
      EXPECT_GT(problem.contrast, 1e9) << error.what();
      EXPECT_TRUE(std::string(error.what()).starts_with("Multigrid: no convergence")) << error.what();
    }
  }
  EXPECT_LE(world().all_reduce(refused, Sum{}), 4);
}

// Two poor layers hold a good conductor between walls at 300 and 301, and by symmetry it is at 300.5.
TEST(Accuracy, ANearlySealedRegionFindsItsLevelOnAnyBoxes) {
  for (const double poor : {1e-4, 1e-7, 1e-12}) {
    Problem problem{walled({16, 4, 1}, Wall::even()), [](const IntVect&) { return 0.0; }};
    problem.walls.set(0, Side::lo, Wall::dirichlet(300)).set(0, Side::hi, Wall::dirichlet(301));
    problem.guess = [](const IntVect&) { return 300.0; };
    problem.b_faces = between([=](const IntVect& p) { return p[0] == 4 || p[0] == 11 ? poor : 1; });
    const std::vector<double> phi = values_of(problem.solve(chopped(problem.geom(), 3)).phi);
    EXPECT_NEAR((phi[7] + phi[8]) / 2, 300.5, 1e-7) << poor;
    EXPECT_EQ(phi,
              values_of(problem.solve({BoxArray(problem.geom().domain(), 16), Comm(MPI_COMM_SELF)}).phi));
  }
}

TEST(Accuracy, TheWeakestWallStillSetsTheLevel) {
  for (const double a : {1e-5, 1e-12, 1e-20}) {
    const auto along = [=](double, double y, double) { return a * (1 + y); };
    for (const Formula& weak : {Formula(a), Formula(along)}) {
      Problem problem{walled({12, 3, 1}, Wall::even()), [](const IntVect&) { return 0.0; }};
      problem.walls.set(0, Side::lo, Wall::robin(weak, 1, weak));
      problem.guess = [](const IntVect& p) { return noise(p); };
      EXPECT_TRUE(holds(
          problem.solve().phi, [](const MFIter&, const IntVect&, int) { return 1; }, 1e-12))
          << a;
    }
  }
}

// The ghost's value would round most of this flux away. It enters over 1e4 times the area that it leaves by.
TEST(Accuracy, AFaintFluxIntoAThinPlateIsNotLostBesideAnOffset) {
  Problem problem{walled({10, 2, 1}, Wall::even(), {1, 1e-4, 1}), [](const IntVect&) { return 0.0; }};
  problem.walls.set(0, Side::lo, Wall::dirichlet(300)).set(1, Wall::neumann(1e-7));
  const auto exact = [](const MFIter&, const IntVect& p, int) {
    const double x = (p[0] + 0.5) / 10;
    return 300 + 2e-3 * (x - x * x / 2 + 0.01 / 8);
  };
  EXPECT_TRUE(holds(problem.solve().phi, exact, 1e-9 / 300));
}

TEST(Accuracy, AResidualAloneDoesNotEndASolveOrPassForSuccess) {
  Problem problem{walled({16, 1, 1}, Wall::dirichlet(301)), [](const IntVect&) { return 0.0; }};
  problem.b_faces = between([](const IntVect& p) { return p[0] == 4 || p[0] == 11 ? 1e-9 : 1; });
  problem.guess = [](const IntVect& p) {
    return p[0] < 4 || p[0] > 11 ? 301 : p[0] == 4 || p[0] == 11 ? 300.5 : 300;
  };
  const auto [phi, result] = problem.solve({.tolerance = 1e-8});
  EXPECT_LT(result.initial_residual, 1e-8);
  EXPECT_NEAR(phi.min(), 301, 1e-9);
  EXPECT_TRUE(
      fails_with("phi may be off by", [&] { problem.solve({.tolerance = 1e-8, .max_iterations = 0}); }));
}

TEST(Accuracy, InsulatedStepsConserveHeatWhateverTheTolerance) {
  for (const double dt : {1e-4, 1.0, 1e8}) {
    Problem problem{walled({9, 8, 1}, Wall::even()), {}, 1, dt};
    problem.b_faces = between([](const IntVect& p) { return p[0] < 4 ? 1 : 1e8; });
    problem.f = problem.guess = [](const IntVect& p) { return 300.0 + p[0]; };
    EXPECT_NEAR(problem.solve({.tolerance = 1e-3, .reduction = 0.1}).phi.sum() / 72, 304, 1e-12) << dt;
  }
}

}  // namespace ashlar::test
