// wave3d: d2u/dt2 = speed^2 lap u, as du/dt = v and dv/dt = speed^2 lap u. Fourth order in space and time.
#include <ashlar/ashlar.hpp>
#include <cmath>

using namespace ashlar;

namespace {

// speed^2 lap u, from five points along each axis. A flat axis has no reach and no weight.
struct Acceleration {
  IntVect reach;
  RealVect weight;

  KOKKOS_FUNCTION double along(int axis, const Array4<const double>& u, int i, int j, int k) const {
    const auto at = [&](int cells) {
      const int offset = cells * reach[axis];
      return u(axis == 0 ? i + offset : i, axis == 1 ? j + offset : j, axis == 2 ? k + offset : k);
    };
    return weight[axis] * (16 * (at(-1) + at(1)) - (at(-2) + at(2)) - 30 * at(0));
  }

  KOKKOS_FUNCTION double operator()(const Array4<const double>& u, int i, int j, int k) const {
    return along(0, u, i, j, k) + along(1, u, i, j, k) + along(2, u, i, j, k);
  }
};

void set_rates(MultiFab& rates, const MultiFab& state, const Acceleration acceleration) {
  ParallelFor(
      std::tie(rates, state),
      KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& rate, const Array4<const double>& s) {
        rate(i, j, k, 0) = s(i, j, k, 1);
        rate(i, j, k, 1) = acceleration(s, i, j, k);
      },
      "wave3d::rates");
}

// The sum that the scheme in space conserves between periodic, odd or even walls.
double energy(const MultiFab& state, const Acceleration acceleration) {
  return ParallelReduce(
      state, Sum{}, KOKKOS_LAMBDA(int i, int j, int k, const Array4<const double>& s) {
        return (s(i, j, k, 1) * s(i, j, k, 1) - s(i, j, k, 0) * acceleration(s, i, j, k)) / 2;
      });
}

void simulate(Driver& driver) {
  const Inputs& inputs = driver.inputs();
  const Geometry& geom = driver.geometry();
  const RealVect dx = geom.cell_size();
  const double speed = inputs["wave.speed"].number();
  if (speed <= 0) inputs["wave.speed"].fail("must be above 0");

  RealVect weight;
  for (int d = 0; d < 3; ++d) weight[d] = geom.is_flat(d) ? 0 : std::pow(speed / dx[d], 2) / 12;
  const Acceleration acceleration{geom.reach(1), weight};
  // RK4 is stable while the highest frequency turns by at most sqrt(8) in a step.
  const double dt = driver.time_step(std::sqrt(8 / (64 * (weight[0] + weight[1] + weight[2]))));

  MultiFab state(driver.layout(), 2, geom.reach(2));
  // Only u has walls and neighbours.
  const Walls walls = driver.walls(1);
  const FillOptions ghosts{.comps = 0, .faces_only = true};
  RungeKutta stepper(state, walls, RungeKutta::Method::rk4, ghosts);

  // The slow part comes once every field has found room.
  state.set(inputs["wave.u"].formula(), geom, 0);
  state.set(inputs["wave.v"].formula(), geom, 1);
  state.fill_boundary(walls, 0, ghosts);  // A wall with no value at the start is refused before any output.
  const auto rhs = [&](MultiFab& rates, const MultiFab& now, double /*time*/) {
    set_rates(rates, now, acceleration);
  };

  driver.add_state(state, {"u", "v"}, {.walls = with_time_derivative(walls, /*of=*/0, /*comp=*/1)});
  driver.add_history("energy", [&](double time) {
    state.fill_boundary(walls, time, ghosts);
    return energy(state, acceleration) * dx[0] * dx[1] * dx[2];
  });
  driver.loop(dt, [&](const Steps& steps) {
    for (std::int64_t n = 0; n < steps.count; ++n) stepper.step(steps.time_at(n), steps.dt, rhs);
  });
}

}  // namespace

int main(int argc, char** argv) {
  const AppInfo app{"wave3d",
                    "Solves d2u/dt2 = speed^2 lap u. The walls `odd` and `even` reflect, fixed and free.",
                    {{"wave.u", "", "u at time 0: a number, or an expression in x, y and z"},
                     {"wave.v", "0", "du/dt at time 0"},
                     {"wave.speed", "1", "a number above 0"}}};
  return run_app(argc, argv, app, simulate);
}
