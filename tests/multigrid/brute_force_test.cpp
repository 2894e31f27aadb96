// Random small problems against Gaussian elimination, on random layouts against one box.
#include <numeric>

#include "multigrid/problems.hpp"

namespace ashlar::test {
namespace {

constexpr double when = 0.7;

// Every kind of wall that the solver takes, as a phi + b dphi/dn = c.
struct Condition {
  Formula a, b, c;
};

Formula random_formula(Random& random) {
  const double k = random.real(0.5, 1);
  const Formula choices[] = {
      k, [=](double t) { return k + t; },
      [=](double x, double y, double z) { return 1.5 + std::sin(k * x + 2 * y - 3 * z); },
      [=](double x, double y, double z, double t) { return 1.5 + std::cos(x - y + z * t); }};
  return choices[random.between(0, 3)];
}

struct RandomProblem : Problem {
  std::vector<Condition> conditions;

  RandomProblem(Random& random, const Geometry& geom) : Problem{Walls(geom)} {
    const bool plain = random.coin();
    for (int side = 0; side < 6; ++side) {
      const Formula c = random_formula(random);
      const Condition choices[] = {{1, 0, c},
                                   {0, 1, c},
                                   {0, 1, 0},
                                   {-2, -0.5, c},
                                   {random_formula(random), random_formula(random), c}};
      const int kind = random.between(0, plain ? 3 : 4);
      const Condition& chosen = conditions.emplace_back(choices[kind]);
      if (geom.is_periodic(side / 2)) continue;
      walls.set(side / 2, static_cast<Side>(side % 2),
                kind == 2 ? Wall::extrapolate(0) : Wall::robin(chosen.a, chosen.b, chosen.c));
    }
    a = random.real(0.1, 3);
    b = random.real(0.1, 3);
    guess = [](const IntVect& p) { return noise(p, 1); };
    if (!plain && random.coin()) a_cells = [](const IntVect& p) { return 1.5 + noise(p, 2); };
    // One face in ten is shut, and a periodic axis's two end faces disagree.
    if (!plain && random.coin())
      b_faces = [](int axis, const IntVect& p) { return std::max(0.0, 0.8 + noise(p, 3 + axis)); };
  }
};

// Each row of the matrix, and then its right-hand side, from the definitions of the operator and the walls.
std::vector<std::vector<double>> assemble(const RandomProblem& problem) {
  const Geometry& geom = problem.geom();
  const Box domain = geom.domain();
  const auto count = static_cast<std::size_t>(domain.num_points());
  std::vector rows(count, std::vector<double>(count + 1));
  for_each_point(domain, [&](const IntVect& p) {
    std::vector<double>& row = rows[place_in(domain, p)];
    double& diagonal = row[place_in(domain, p)];
    diagonal = problem.a * (problem.a_cells ? problem.a_cells(p) : 1);
    row[count] = problem.f(p);
    for (int side = 0; side < 6; ++side) {
      const int axis = side / 2;
      if (geom.is_flat(axis)) continue;
      const double h = geom.cell_size()[axis];
      const IntVect other = wrapped(p + IntVect::unit(axis) * (side % 2 == 0 ? -1 : 1), geom);
      const IntVect face = side % 2 == 0 ? p : other;
      const double weight = problem.b * (problem.b_faces ? problem.b_faces(axis, face) : 1) / (h * h);
      diagonal += weight;
      if (domain.contains(other)) {
        row[place_in(domain, other)] -= weight;
        continue;
      }
      const RealVect x = geom.position(face, IndexType::face(axis));
      const auto& [a, b, c] = problem.conditions[side];
      const double of_ghost = a(x, when) / 2 + b(x, when) / h;
      diagonal += weight * (a(x, when) / 2 - b(x, when) / h) / of_ghost;
      row[count] += weight * c(x, when) / of_ghost;
    }
  });
  return rows;
}

std::vector<double> eliminate(std::vector<std::vector<double>> rows) {
  const std::size_t count = rows.size();
  for (std::size_t pivot = 0; pivot < count; ++pivot) {
    for (std::size_t r = pivot + 1; r < count; ++r) {
      const double factor = rows[r][pivot] / rows[pivot][pivot];
      for (std::size_t c = pivot; factor != 0 && c <= count; ++c) rows[r][c] -= factor * rows[pivot][c];
    }
  }
  std::vector<double> x(count);
  for (std::size_t r = count; r-- > 0;) {
    for (std::size_t c = r + 1; c < count; ++c) rows[r][count] -= rows[r][c] * x[c];
    x[r] = rows[r][count] / rows[r][r];
  }
  return x;
}

// The 2-norm of the right-hand side less the matrix times x.
double residual_of(const std::vector<std::vector<double>>& rows, const std::vector<double>& x) {
  double norm = 0;
  for (const std::vector<double>& row : rows)
    norm = std::hypot(norm, row.back() - std::inner_product(x.begin(), x.end(), row.begin(), 0.0));
  return norm;
}

}  // namespace

TEST(BruteForce, AgreesOnTheAnswerAndTheResiduals) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const RandomProblem problem(random, random.geometry(1, 7));
    const Layout layout = random_layout(random, problem.geom().domain(), 5);
    const auto rows = assemble(problem);
    const std::vector<double> expected = eliminate(rows);
    const auto [phi, result] = problem.solve(layout, {.tolerance = 1e-12, .time = when});
    const std::vector<double> got = values_of(phi);
    for (std::size_t n = 0; n < got.size(); ++n) ASSERT_NEAR(got[n], expected[n], 1e-9);
    EXPECT_LE(result.iterations, 25);

    const double rhs = residual_of(rows, std::vector<double>(got.size()));
    EXPECT_NEAR(result.residual, residual_of(rows, got) / rhs, 1e-13);
    EXPECT_NEAR(result.initial_residual * rhs / residual_of(rows, values_of(field_of(layout, problem.guess))),
                1, 1e-12);

    MultiFab product =
        field_of(layout, [&](const IntVect& p) { return expected[place_in(problem.geom().domain(), p)]; });
    problem.solver(layout).apply(product, product, when);
    EXPECT_TRUE(holds(product, [&](const MFIter&, const IntVect& p, int) { return problem.f(p); }, 1e-10));
  }
}

TEST(SameBits, OnAnyBoxesAndRanks) {
  const Comm self(MPI_COMM_SELF);
  for (unsigned seed = 100; seed < 112; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const RandomProblem problem(random, random.geometry(1, 15));
    const Box domain = problem.geom().domain();
    const Answer expected = problem.solve({BoxArray(domain, 15), self}, {.time = when});
    for (const Layout& layout :
         {random_layout(random, domain, 12), chopped(problem.geom(), random.vect(3, 5))}) {
      const Answer got = problem.solve(layout, {.time = when});
      EXPECT_EQ(values_of(got.phi), values_of(expected.phi));
      EXPECT_EQ(got.result.iterations, expected.result.iterations);
      EXPECT_EQ(got.result.residual, expected.result.residual);
    }
  }
}

TEST(SameBits, WhateverWasSolvedBefore) {
  Problem problem{walled({9, 6, 5}, Wall::robin([](double t) { return 1 + 9 * t; }, 1, 2))};
  const Layout layout = chopped(problem.geom(), 4);
  Multigrid solver = problem.solver(layout);
  MultiFab phi(layout, 1, 0);
  MultiFab f = field_of(layout, [](const IntVect& p) { return 1e30 * noise(p); });
  solver.solve(phi, f, {.time = 3});
  EXPECT_THROW(solver.solve(phi, f, {.max_iterations = 1, .time = 0}), Error);
  phi.set(0);
  solver.solve(phi, field_of(layout, problem.f), {.time = when});
  EXPECT_EQ(values_of(phi), values_of(problem.solve({.time = when}).phi));
}

}  // namespace ashlar::test
