// euler3d: compressible flow of an ideal gas, by finite volumes. Limited linear states meet in HLLC fluxes on
// the faces: second order in space and time.
#include "euler3d.hpp"

using namespace ashlar;
using namespace euler;

namespace {

FiniteVolume make_solver(MultiFab& state, const Walls& walls, const Gas gas, const RealVect gravity,
                         const FiniteVolumeOptions& options) {
  const auto law =
      Law()
          .primitive(KOKKOS_LAMBDA(const State& u) { return gas.primitive(u); })
          .flux(KOKKOS_LAMBDA(const Law::Face& face) { return gas.hllc(face.left, face.right, face.axis); })
          .quasilinear(KOKKOS_LAMBDA(const Law::Cell& cell, const State& dw, int axis) {
            return gas.quasilinear(cell.state, dw, axis);
          })
          .admissible(KOKKOS_LAMBDA(const State& w) { return w[0] > 0 && w[4] > 0; });
  const auto fastest = KOKKOS_LAMBDA(const Law::Cell& cell) {
    const State& w = cell.state;
    const double c = gas.sound_speed(w);
    return RealVect(Kokkos::fabs(w[1]) + c, Kokkos::fabs(w[2]) + c, Kokkos::fabs(w[3]) + c);
  };
  if (gravity == RealVect()) return {state, walls, law.wave_speed(fastest), options, "euler3d::fluxes"};

  // Cold gas at rest has hardly any signal, and must still not fall through a cell in one step.
  RealVect fall;
  for (int axis = 0; axis < 3; ++axis)
    fall[axis] = std::sqrt(std::abs(gravity[axis]) * walls.geometry().cell_size()[axis]);
  const auto fastest_or_falling = KOKKOS_LAMBDA(const Law::Cell& cell) {
    const RealVect speed = fastest(cell);
    return RealVect(speed[0] + fall[0], speed[1] + fall[1], speed[2] + fall[2]);
  };
  const auto weight = KOKKOS_LAMBDA(const Law::Cell& cell) {
    const State& w = cell.state;
    const double power = w[0] * (w[1] * gravity[0] + w[2] * gravity[1] + w[3] * gravity[2]);
    return State{{0, w[0] * gravity[0], w[0] * gravity[1], w[0] * gravity[2], power}};
  };
  return {state, walls, law.wave_speed(fastest_or_falling).source(weight), options, "euler3d::fluxes"};
}

void set_derived(MultiFab& derived, const MultiFab& state, const Gas gas) {
  ParallelFor(
      std::tie(derived, state),
      KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& values, const Array4<const double>& u) {
        const State w = gas.primitive(load(u, i, j, k));
        for (int n = 1; n < nvar; ++n) values(i, j, k, n - 1) = w[n];
      },
      "euler3d::primitives");
}

void simulate(Driver& driver) {
  const Inputs& inputs = driver.inputs();
  if (inputs["euler.gamma"].number() <= 1) inputs["euler.gamma"].fail("must be above 1");
  const Gas gas{inputs["euler.gamma"].number()};
  if (const InputValue g = inputs["euler.gravity"]; !g.is_list() || g.items().size() != 3)
    g.fail("expected a list of three, such as [0, -9.81, 0]");
  const RealVect gravity = inputs["euler.gravity"].real_vect();
  const bool is_hancock = inputs["time.method"].choice({"explicit", "hancock"}) == 1;
  const FlowWalls boundary = read_walls(driver, gas, is_hancock);

  const FiniteVolumeOptions options{
      .method = is_hancock ? FiniteVolume::Method::hancock : FiniteVolume::Method::ssp2,
      .walls_limit_every_step = boundary.limit_every_step,
      .describe_state = describe};
  MultiFab state(driver.layout(), nvar, driver.geometry().reach(2));
  FiniteVolume solver = make_solver(state, boundary.walls, gas, gravity, options);

  driver.add_state(state, {"density", "momentum_x", "momentum_y", "momentum_z", "energy"},
                   {.walls = boundary.walls});
  driver.add_derived({"vx", "vy", "vz", "pressure"},
                     [&](MultiFab& derived, const FieldLevel& level, double /*time*/) {
                       set_derived(derived, level.field, gas);
                     });
  const auto tracers = add_tracers(driver, state);
  driver.loop(solver, {.initial = [&](MultiFab& level, const Geometry& geom) {
                set_initial(level, geom, inputs, gas);
              }});
}

}  // namespace

int main(int argc, char** argv) {
  const AppInfo app{
      "euler3d",
      "Solves the Euler equations of an ideal gas. A wall may also be `reflect`, `outflow`, or "
      "{inflow: {density: v, vx: v, vy: v, vz: v, pressure: v}}.",
      {{"euler.density", "", "at time 0: a number, or an expression in x, y and z"},
       {"euler.pressure", "", "at time 0"},
       {"euler.vx", "0", "the velocity along x at time 0"},
       {"euler.vy", "0", "along y"},
       {"euler.vz", "0", "along z"},
       {"euler.gamma", "1.4", "the ratio of specific heats"},
       {"euler.gravity", "[0, 0, 0]", "a uniform acceleration"},
       {"tracers", "", "points that follow the gas from cells' centres: {every: 4, where: x < 0.5}"},
       {"time.method", "explicit", "hancock, or explicit, which takes about 4 times as long"}}};
  // yt's name for each, and the powers of mass, length and time in its unit.
  const AppOptions options{.quantities = {{"density", {"density", 1, -3, 0}},
                                          {"momentum_x", {"momentum_density_x", 1, -2, -1}},
                                          {"momentum_y", {"momentum_density_y", 1, -2, -1}},
                                          {"momentum_z", {"momentum_density_z", 1, -2, -1}},
                                          {"energy", {"total_energy_density", 1, -1, -2}},
                                          {"vx", {"velocity_x", 0, 1, -1}},
                                          {"vy", {"velocity_y", 0, 1, -1}},
                                          {"vz", {"velocity_z", 0, 1, -1}},
                                          {"pressure", {"pressure", 1, -1, -2}}}};
  return run_app(argc, argv, app, simulate, options);
}
