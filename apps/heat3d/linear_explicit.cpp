// Forward Euler for a linear problem with a steady source, several steps in each pass through memory.
#include <algorithm>
#include <cmath>
#include <string>

#include "heat3d.hpp"

using namespace ashlar;

namespace {

// What varies in space is a field of the Stencil's: conductivity / dx^2 on faces, and on cells the source and
// then 1 / capacity. The rest are numbers.
template <bool Conductivity, bool Capacity, bool Source>
struct ForwardEuler {
  static_assert(Conductivity || !Capacity);
  using Heat = Stencil<1, 1, int{Source} + int{Capacity}, int{Conductivity}>;

  RealVect w;  // dt conductivity / (capacity dx^2), where both are numbers
  double dt;   // over the capacity, if that is a number
  double source;

  KOKKOS_FUNCTION double operator()(const typename Heat::Point& u) const {
    const double centre = u(0, 0, 0);
    const double heating = Source ? u.coefficient(0, 0, 0) : source;
    if constexpr (Conductivity) {
      const auto inflow = [&](int axis, double below, double above) {
        return multiply_add(u.face_coefficient(axis, Side::hi), above - centre,
                            u.face_coefficient(axis, Side::lo) * (below - centre));
      };
      const double sum = (inflow(0, u(-1, 0, 0), u(1, 0, 0)) + heating) +
                         (inflow(1, u(0, -1, 0), u(0, 1, 0)) + inflow(2, u(0, 0, -1), u(0, 0, 1)));
      return multiply_add(Capacity ? dt * u.coefficient(0, 0, 0, int{Source}) : dt, sum, centre);
    } else {
      double change = multiply_add(w[0], multiply_add(-2, centre, u(-1, 0, 0) + u(1, 0, 0)), dt * heating);
      change = multiply_add(w[1], multiply_add(-2, centre, u(0, -1, 0) + u(0, 1, 0)), change);
      change = multiply_add(w[2], multiply_add(-2, centre, u(0, 0, -1) + u(0, 0, 1)), change);
      return centre + change;
    }
  }
};

struct Invert {
  int comp;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& c) const {
    c(i, j, k, comp) = 1 / c(i, j, k, comp);
  }
};

template <bool Conductivity, bool Capacity, bool Source>
void step_explicitly(Driver& driver, Job& job, const Walls& walls) {
  using Step = ForwardEuler<Conductivity, Capacity, Source>;
  using Heat = typename Step::Heat;
  const DiffusionProblem& problem = job.problem;
  const Geometry& geom = driver.geometry();

  // Unless the problem is plain, a Diffusion finds the limit and refuses what is not allowed.
  MultiFab phi(driver.layout(), 1, 0);
  std::optional<double> limit;
  if (!is_plain(job))
    limit = Diffusion(phi, problem, {DiffusionMethod::forward_euler}).stability_limit(/*time=*/0);

  // Formulas are slow to sample, so every field is made first: a grid that is too large is refused at once.
  std::optional<MultiFab> on_cells;
  if (Source || Capacity) on_cells.emplace(driver.layout(), Heat::Point::ncoef, 0);
  Heat heat(phi, walls, driver.stencil_options(), std::move(on_cells));
  if (Source || Capacity) {
    heat.update_coefficients([&](MultiFab& values) {
      if (Source) values.set(problem.source, geom);
      if (!Capacity) return;
      values.set(problem.capacity, geom, int{Source});
      ParallelFor(values, Invert{int{Source}}, "heat3d::capacity");
    });
  }
  RealVect over_dx2;
  for (int d = 0; d < 3; ++d) over_dx2[d] = geom.is_flat(d) ? 0 : std::pow(geom.cell_size()[d], -2);
  double greatest = Conductivity ? 0 : problem.conductivity[0]({}, 0);
  if (Conductivity) {
    bool is_sampled = false;  // into phi, which has no values yet
    heat.update_face_coefficients([&](int axis, MultiFab& faces) {
      if (!std::exchange(is_sampled, job.is_isotropic))
        greatest = set_resistivity(phi, problem.conductivity[axis], geom);
      set_face_conductivity(faces, axis, phi, over_dx2[axis]);
    });
    phi.set(0);
  }

  const double capacity = Capacity ? 1 : problem.capacity({}, 0);
  const double dt =
      driver.time_step(limit.value_or(capacity / (2 * greatest * (over_dx2[0] + over_dx2[1] + over_dx2[2]))));

  start(driver, job, phi);
  const auto step_of = [&](double h) {
    Step step{{}, h / capacity, Source ? 0 : problem.source({}, 0)};
    for (int d = 0; d < 3 && !Conductivity; ++d)
      step.w[d] = h / capacity * problem.conductivity[d]({}, 0) * over_dx2[d];
    return step;
  };
  heat.choose_steps_per_pass(/*time=*/0, step_of(dt), "heat3d::step");
  driver.say("steps_per_pass=" + std::to_string(heat.steps_per_pass()) + " (" + heat.reason() + ")");
  driver.loop(dt, [&](const Steps& steps) {
    heat.advance(steps.count, steps.time_at, step_of(steps.dt), "heat3d::step");
  });
}

}  // namespace

void step_linear_explicitly(Driver& driver, Job& job, const Walls& walls) {
  const DiffusionProblem& problem = job.problem;
  with_constants(
      [&](auto conductivity, auto capacity, auto source) {
        // A capacity that varies seldom comes alone, so it does not get a kernel of its own.
        constexpr bool has_faces = decltype(conductivity)::value || decltype(capacity)::value;
        step_explicitly<has_faces, capacity, source>(driver, job, walls);
      },
      std::ranges::any_of(problem.conductivity, &Formula::varies_in_space),
      problem.capacity.varies_in_space(), problem.source.varies_in_space());
}
