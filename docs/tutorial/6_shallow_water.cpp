// A conservation law: shallow water over a flat bed, in x and y.
#include <ashlar/ashlar.hpp>

using namespace ashlar;

// Conserved: the depth h, hu and hv. Primitive: h, u and v.
using Law = ConservationLaw</*NComp=*/3, /*NAxes=*/2>;
using State = Law::State;
constexpr double gravity = 9.81;

// The flux along `axis`, plus `speed` times the conserved variables.
KOKKOS_INLINE_FUNCTION State moving_flux(const State& w, int axis, double speed) {
  const double discharge = w[0] * (w[1 + axis] + speed);
  State flux{{discharge, discharge * w[1], discharge * w[2]}};
  flux[1 + axis] += gravity * w[0] * w[0] / 2;
  return flux;
}

KOKKOS_INLINE_FUNCTION double fastest(const State& w, int axis) {
  return Kokkos::fabs(w[1 + axis]) + Kokkos::sqrt(gravity * w[0]);
}

void simulate(Driver& driver) {
  const auto rusanov = KOKKOS_LAMBDA(const Law::Face& face) {
    const double speed = Kokkos::max(fastest(face.left, face.axis), fastest(face.right, face.axis));
    const State left = moving_flux(face.left, face.axis, speed);
    const State right = moving_flux(face.right, face.axis, -speed);
    return State{{(left[0] + right[0]) / 2, (left[1] + right[1]) / 2, (left[2] + right[2]) / 2}};
  };
  const auto speeds = KOKKOS_LAMBDA(const Law::Cell& cell) {
    return RealVect(fastest(cell.state, 0), fastest(cell.state, 1), 0);
  };
  const auto primitive = KOKKOS_LAMBDA(const State& u) { return State{{u[0], u[1] / u[0], u[2] / u[0]}}; };
  const auto is_wet = KOKKOS_LAMBDA(const State& w) { return w[0] > 0; };
  const auto law = Law().flux(rusanov).wave_speed(speeds).primitive(primitive).admissible(is_wet);

  const auto reflect = [](int axis, int comp) { return comp == 1 + axis ? Wall::odd() : Wall::even(); };
  const Walls walls = driver.walls(3, {{"reflect", reflect}});
  MultiFab state(driver.layout(), 3, driver.geometry().reach(2));
  state.set(driver.inputs()["water.depth"].formula(), driver.geometry(), /*comp=*/0);
  FiniteVolume solver(state, walls, law);

  driver.add_state(state, {"depth", "discharge_x", "discharge_y"});
  driver.loop(solver);
}

int main(int argc, char** argv) {
  const AppInfo app{"shallow_water",
                    "Solves the shallow-water equations. A wall may also be `reflect`.",
                    {{"water.depth", "", "at time 0, when the water is at rest"}}};
  return run_app(argc, argv, app, simulate);
}
