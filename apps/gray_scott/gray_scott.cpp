// gray_scott: two chemicals that react and diffuse, second order in space, forward Euler.
//   du/dt = Du lap u - u v^2 + feed (1 - u)        dv/dt = Dv lap v + u v^2 - (feed + kill) v
#include <ashlar/ashlar.hpp>
#include <cmath>

using namespace ashlar;

namespace {

using Reactor = Stencil</*Radius=*/1, /*NComp=*/2>;

struct ForwardEuler {
  RealVect w;  // 1 / dx^2
  double du, dv, feed, kill, dt;

  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(const Reactor::Point& c) const {
    const auto laplacian = [&](int n) {
      const double twice = 2 * c(0, 0, 0, n);
      return w[0] * (c(-1, 0, 0, n) + c(1, 0, 0, n) - twice) +
             w[1] * (c(0, -1, 0, n) + c(0, 1, 0, n) - twice) +
             w[2] * (c(0, 0, -1, n) + c(0, 0, 1, n) - twice);
    };
    const double u = c(0, 0, 0, 0);
    const double v = c(0, 0, 0, 1);
    const double reaction = u * v * v;
    return {{u + dt * (du * laplacian(0) - reaction + feed * (1 - u)),
             v + dt * (dv * laplacian(1) + reaction - (feed + kill) * v)}};
  }
};

double read_rate(const InputValue& value) {
  if (value.number() < 0) value.fail("must not be negative");
  return value.number();
}

// The noise is a function of the cell, so it is the same on any number of ranks.
void set_initial(MultiFab& state, const Inputs& inputs, const Geometry& geom) {
  state.set(inputs["gray_scott.u"].formula(), geom, 0);
  state.set(inputs["gray_scott.v"].formula(), geom, 1);
  const double noise = read_rate(inputs["gray_scott.noise"]);
  const CellRandom random(inputs["gray_scott.seed"].integer(0, 1'000'000'000'000'000));
  ParallelFor(
      state, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& c) {
        for (int n = 0; n < 2; ++n) c(i, j, k, n) *= 1 + noise * (2 * random.uniform(i, j, k, n) - 1);
      });
}

void simulate(Driver& driver) {
  const Inputs& inputs = driver.inputs();
  const Geometry& geom = driver.geometry();
  const double du = read_rate(inputs["gray_scott.du"]);
  const double dv = read_rate(inputs["gray_scott.dv"]);
  const double feed = read_rate(inputs["gray_scott.feed"]);
  const double kill = read_rate(inputs["gray_scott.kill"]);

  RealVect w;
  for (int d = 0; d < 3; ++d) w[d] = geom.is_flat(d) ? 0 : std::pow(geom.cell_size()[d], -2);
  // The fastest decay is the finest mode's diffusion, and a reaction whose rate is at most this while v <= 1.
  const double decay = 4 * std::max(du, dv) * (w[0] + w[1] + w[2]) + 1 + feed + kill;
  const double dt = driver.time_step(2 / decay);

  MultiFab state(driver.layout(), 2, 0);
  const Walls walls = driver.walls(2);
  Reactor reactor(state, walls, driver.stencil_options());
  set_initial(state, inputs, geom);  // The slow part comes once every field has found room.
  const auto step_of = [&](double h) { return ForwardEuler{w, du, dv, feed, kill, h}; };
  reactor.choose_steps_per_pass(/*time=*/0, step_of(dt), "gray_scott::step");
  driver.say("steps_per_pass=" + std::to_string(reactor.steps_per_pass()) + " (" + reactor.reason() + ")");

  driver.add_state(state, {"u", "v"}, {.walls = walls});
  driver.loop(dt, [&](const Steps& steps) {
    reactor.advance(steps.count, steps.time_at, step_of(steps.dt), "gray_scott::step");
  });
}

}  // namespace

int main(int argc, char** argv) {
  const AppInfo app{
      "gray_scott",
      "Solves du/dt = Du lap u - u v^2 + feed (1 - u), dv/dt = Dv lap v + u v^2 - (feed + kill) v.",
      {{"gray_scott.u", "1", "u at time 0: a number, or an expression in x, y and z"},
       {"gray_scott.v", "", "v at time 0"},
       {"gray_scott.noise", "0", "each is then multiplied by a random number this close to 1"},
       {"gray_scott.seed", "0", "picks the noise"},
       {"gray_scott.du", "2e-5", "the diffusivity of u"},
       {"gray_scott.dv", "1e-5", "the diffusivity of v"},
       {"gray_scott.feed", "0.04", "the rate at which u is supplied"},
       {"gray_scott.kill", "0.06", "the rate at which v decays"}}};
  return run_app(argc, argv, app, simulate);
}
