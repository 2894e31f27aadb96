// Forward Euler for a plain problem, several steps in each pass through memory.
#include "heat3d.hpp"

#include <cmath>
#include <string>

using namespace ashlar;

double set_resistivity(MultiFab& coefficients, const Formula& conductivity, const Geometry& geom) {
  coefficients.set(conductivity, geom);
  if (const auto [least, cell] = min_location(coefficients); least < 0) {
    std::ostringstream message;
    message << conductivity.name() << ": is " << least << " at cell " << cell << "; it must not be negative";
    throw InputError(message.str());
  }
  const double greatest = coefficients.max();
  ParallelFor(
      coefficients, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& c) {
        c(i, j, k) = 1 / Kokkos::fabs(c(i, j, k));
      });
  return greatest;
}

namespace {

// What varies in space is a coefficient field: first the resistivity, then the source. The rest are numbers.
template <bool Materials, bool Heaters>
struct ForwardEuler {
  using Heat = Stencil<1, 1, int{Materials} + int{Heaters}>;

  RealVect w;
  double dt;
  double source;

  KOKKOS_FUNCTION double operator()(const typename Heat::Point& u) const {
    const double centre = u(0, 0, 0);
    const auto inflow = [&](int i, int j, int k) {
      if (!Materials) return u(-i, -j, -k) + u(i, j, k) - 2 * centre;
      // A face's harmonic mean is 2 / (r + r'), which is 0 beside an infinite r. It is worked out apart
      // from the difference, because a GPU is slow to divide 0.
      const auto half_mean = [&](int side) {
        return 1 / (u.coefficient(side * i, side * j, side * k) + u.coefficient(0, 0, 0));
      };
      return half_mean(-1) * (u(-i, -j, -k) - centre) + half_mean(1) * (u(i, j, k) - centre);
    };
    double change = dt * (Heaters ? u.coefficient(0, 0, 0, int{Materials}) : source);
    change = multiply_add(w[0], inflow(1, 0, 0), change);
    change = multiply_add(w[1], inflow(0, 1, 0), change);
    return centre + multiply_add(w[2], inflow(0, 0, 1), change);
  }
};

template <bool Materials, bool Heaters>
void step_explicitly(Driver& driver, Job& job) {
  const DiffusionProblem& problem = job.problem;
  using Step = ForwardEuler<Materials, Heaters>;
  using Heat = typename Step::Heat;
  const Geometry& geom = driver.geometry();
  const double capacity = problem.capacity({}, 0);
  const double source = Heaters ? 0 : problem.source({}, 0);
  double greatest = Materials ? 0 : problem.conductivity[0]({}, 0);

  // Formulas are slow to sample, so every field is made first: a grid that is too large is refused at once.
  MultiFab phi(driver.layout(), 1, 0);
  std::optional<MultiFab> blank;
  if (Materials || Heaters) blank.emplace(driver.layout(), Heat::Point::ncoef, 0);
  Heat heat(phi, problem.walls, driver.stencil_options(), std::move(blank));
  if (Materials || Heaters) {
    heat.update_coefficients([&](MultiFab& coefficients) {
      if (Materials) greatest = set_resistivity(coefficients, problem.conductivity[0], geom);
      if (Heaters) coefficients.set(problem.source, geom, int{Materials});
    });
  }

  RealVect over_dx2;
  for (int d = 0; d < 3; ++d) over_dx2[d] = geom.is_flat(d) ? 0 : std::pow(geom.cell_size()[d], -2);
  const double dt = driver.time_step(capacity / (2 * greatest * (over_dx2[0] + over_dx2[1] + over_dx2[2])));

  start(driver, job, phi);
  const auto step_of = [&](double h) {
    const double rate = h / capacity * (Materials ? 2 : greatest);
    return Step{{rate * over_dx2[0], rate * over_dx2[1], rate * over_dx2[2]}, h / capacity, source};
  };
  heat.choose_steps_per_pass(/*time=*/0, step_of(dt), "heat3d::step");
  driver.say("steps_per_pass=" + std::to_string(heat.steps_per_pass()) + " (" + heat.reason() + ")");
  driver.loop(dt, [&](const Steps& steps) {
    heat.advance(steps.count, steps.time_at, step_of(steps.dt), "heat3d::step");
  });
}

}  // namespace

void step_plain_explicitly(Driver& driver, Job& job) {
  with_constants([&](auto materials, auto heaters) { step_explicitly<materials, heaters>(driver, job); },
                 job.problem.conductivity[0].varies_in_space(), job.problem.source.varies_in_space());
}
