// Backward Euler, Crank-Nicolson and the steady state of a plain problem, each in one linear solve.
#include <limits>
#include <optional>

#include "heat3d.hpp"

using namespace ashlar;

namespace {

// Hot walls or a large constant in phi can make the right-hand side so large that the old phi meets the
// tolerance.
constexpr double reduction = 1e-3;

// From M(old) phi and M(new) phi, makes Crank-Nicolson's right-hand side and first guess in their places.
struct HalfStep {
  double dt;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& rhs, const Array4<double>& mean,
                                  const Array4<const double>& phi, const Array4<const double>& source) const {
    rhs(i, j, k) = phi(i, j, k) + (dt * source(i, j, k) + (mean(i, j, k) - rhs(i, j, k))) / 2;
    mean(i, j, k) = phi(i, j, k);
  }
};

// The solver for a - b div conductivity grad.
Multigrid make_solver(const Driver& driver, const Walls& walls, const Formula& conductivity, double a,
                      double b) {
  if (!conductivity.varies_in_space())
    return {driver.layout(), walls, {.a = a, .b = b * conductivity({}, 0)}};
  const Geometry& geom = driver.geometry();
  MultiFab resistivity(driver.layout(), 1, geom.reach(1));
  std::array<std::optional<MultiFab>, 3> faces;
  EllipticOperator op{.a = a, .b = b};
  for (int axis = 0; axis < 3; ++axis) {
    if (geom.is_flat(axis)) continue;
    op.b_faces[axis] = &faces[axis].emplace(driver.layout(), 1, 0, IndexType::face(axis));
  }
  set_resistivity(resistivity, conductivity, geom);
  for (int axis = 0; axis < 3; ++axis) {
    if (faces[axis]) set_face_conductivity(*faces[axis], axis, resistivity);
  }
  return {driver.layout(), walls, op};
}

}  // namespace

// With dt over the capacity for dt, and w the weight of the step's end, let M be 1 - w dt div conductivity
// grad, with the walls of its time. Backward Euler is M(new) phi(new) = phi + dt source. Crank-Nicolson
// solves for the mean of the old and the new phi,
//   M(new) mean = phi + dt source / 2 + (M(new) phi - M(old) phi) / 2,
// whose last term is exactly 0 but at walls that change. M phi alone can be so large that it rounds phi away.
void step_plain_implicitly(Driver& driver, Job& job) {
  const DiffusionProblem& problem = job.problem;
  const double capacity = problem.capacity({}, 0);
  const double implicitness = job.method == DiffusionMethod::crank_nicolson ? 0.5 : 1;
  const double dt = driver.time_step(std::numeric_limits<double>::infinity());
  const double tolerance = driver.inputs()["time.tolerance"].number();
  MultiFab phi(driver.layout(), 1, 0);
  MultiFab source(driver.layout(), 1, 0);
  MultiFab rhs(driver.layout(), 1, 0);
  std::optional<MultiFab> mean;
  if (implicitness < 1) mean.emplace(driver.layout(), 1, 0);

  std::optional<Multigrid> solver;
  double solver_dt = 0;
  const auto prepare = [&](double h) {  // Only a last, short step changes it.
    if (std::exchange(solver_dt, h) == h) return;
    solver.reset();
    solver = make_solver(driver, problem.walls, problem.conductivity[0], 1, implicitness * h / capacity);
  };
  prepare(dt);
  start(driver, job, phi);  // Formulas are slow, so they wait until all has found room.
  source.set(problem.source, driver.geometry());

  std::optional<SolveResult> reported;  // the first solve, and the first that rounding stops
  driver.loop(dt, [&](const Steps& steps) {
    prepare(steps.dt);
    for (std::int64_t n = 0; n < steps.count; ++n) {
      const double time = steps.time_at(n + 1);
      if (mean) {
        solver->apply(rhs, phi, steps.time_at(n));
        solver->apply(*mean, phi, time);
        ParallelFor(std::tie(rhs, *mean, std::as_const(phi), source), HalfStep{steps.dt / capacity},
                    "heat3d::half_step");
      } else {
        rhs.linear_combination(1, phi, steps.dt / capacity, source);
      }
      const SolveResult result = solver->solve(
          mean ? *mean : phi, rhs, {.tolerance = tolerance, .reduction = reduction, .time = time});
      if (mean) phi.linear_combination(2, *mean, -1, phi);
      if (!reported || (result.at_rounding_floor && !reported->at_rounding_floor))
        report(driver, steps.first + n + 1, reported.emplace(result));
    }
  });
}

void find_plain_steady_state(Driver& driver, Job& job) {
  const DiffusionProblem& problem = job.problem;
  MultiFab phi(driver.layout(), 1, 0);
  MultiFab source(driver.layout(), 1, 0);
  Multigrid solver = make_solver(driver, problem.walls, problem.conductivity[0], 0, 1);
  phi.set(problem.conductivity[0], driver.geometry());
  if (phi.min() == 0)
    driver.warn(
        "the conductivity is 0 in places; a region that this seals off gets an arbitrary level, and "
        "may keep the error from being checked");
  phi.set(0);
  start(driver, job, phi);
  source.set(problem.source, driver.geometry());
  const double tolerance = driver.inputs()["time.tolerance"].number();
  driver.solve_steady([&] {
    report(driver, 1, solver.solve(phi, source, {.tolerance = tolerance, .reduction = reduction}));
  });
}
