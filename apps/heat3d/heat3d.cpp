// heat3d: dphi/dt = div(diffusivity grad phi) + source, cell-centred, second order in space.
// This file has the inputs and forward Euler.
#include "heat3d.hpp"

#include <cmath>
#include <string>

using namespace ashlar;

double set_resistivity(MultiFab& coefficients, const Formula& diffusivity, const Geometry& geom) {
  coefficients.set(diffusivity, geom);
  if (const auto [least, cell] = min_location(coefficients); least < 0) {
    std::ostringstream message;
    message << diffusivity.name() << ": is " << least << " at cell " << cell << "; it must not be negative";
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
void step_explicitly(Driver& driver, const Problem& problem) {
  using Step = ForwardEuler<Materials, Heaters>;
  using Heat = typename Step::Heat;
  const Geometry& geom = driver.geometry();
  const Walls walls = driver.walls();
  const Formula initial = driver.inputs()["heat.initial"].formula();
  const double source = Heaters ? 0 : problem.source({}, 0);
  double greatest = Materials ? 0 : problem.diffusivity({}, 0);

  // Formulas are slow to sample, so every field is made first: a grid that is too large is refused at once.
  MultiFab phi(driver.layout(), 1, 0);
  std::optional<MultiFab> blank;
  if (Materials || Heaters) blank.emplace(driver.layout(), Heat::Point::ncoef, 0);
  Heat heat(phi, walls, driver.stencil_options(), std::move(blank));
  if (Materials || Heaters) {
    heat.update_coefficients([&](MultiFab& coefficients) {
      if (Materials) greatest = set_resistivity(coefficients, problem.diffusivity, geom);
      if (Heaters) coefficients.set(problem.source, geom, int{Materials});
    });
  }

  RealVect over_dx2;
  for (int d = 0; d < 3; ++d) over_dx2[d] = geom.is_flat(d) ? 0 : std::pow(geom.cell_size()[d], -2);
  const double dt = driver.time_step(1 / (2 * greatest * (over_dx2[0] + over_dx2[1] + over_dx2[2])));

  phi.set(initial, geom);
  const auto step_of = [&](double h) {
    const double rate = h * (Materials ? 2 : greatest);
    return Step{{rate * over_dx2[0], rate * over_dx2[1], rate * over_dx2[2]}, h, source};
  };
  heat.choose_steps_per_pass(/*time=*/0, step_of(dt), "heat3d::step");
  driver.say("steps_per_pass=" + std::to_string(heat.steps_per_pass()) + " (" + heat.reason() + ")");
  driver.add_state(phi, {"phi"}, {.walls = walls});
  driver.loop(dt, [&](const Steps& steps) {
    heat.advance(steps.count, steps.time_at, step_of(steps.dt), "heat3d::step");
  });
}

enum class Method { forward_euler, backward_euler, crank_nicolson, steady };

void simulate(Driver& driver) {
  const Inputs& inputs = driver.inputs();
  const auto method = static_cast<Method>(
      inputs["time.method"].choice({"explicit", "backward_euler", "crank_nicolson", "steady"}));
  const Problem problem{inputs["heat.diffusivity"].formula(), inputs["heat.source"].formula()};
  if (!problem.diffusivity.varies_in_space() && problem.diffusivity({}, 0) < 0)
    throw InputError(problem.diffusivity.name() + ": is negative at every cell, such as (0,0,0)");
  if (method == Method::steady) return find_steady_state(driver, problem);
  if (method == Method::backward_euler) return step_implicitly(driver, problem, /*implicitness=*/1);
  if (method == Method::crank_nicolson) return step_implicitly(driver, problem, /*implicitness=*/0.5);
  with_constants([&](auto materials, auto heaters) { step_explicitly<materials, heaters>(driver, problem); },
                 problem.diffusivity.varies_in_space(), problem.source.varies_in_space());
}

}  // namespace

int main(int argc, char** argv) {
  const AppInfo app{
      "heat3d",
      "Solves dphi/dt = div(diffusivity grad phi) + source.",
      {{"heat.initial", "", "phi at time 0, or steady's first guess: a number or an expression in x, y, z"},
       {"heat.diffusivity", "1", "a number or an expression; not negative"},
       {"heat.source", "0", "a number or an expression"},
       {"time.method", "explicit", "explicit (forward Euler), backward_euler, crank_nicolson or steady"}}};
  return run_app(argc, argv, app, simulate);
}
