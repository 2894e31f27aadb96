// euler3d: compressible flow of an ideal gas, by finite volumes. Limited linear states meet in HLLC fluxes on
// the faces, and SSP Runge-Kutta takes the steps: second order in space and time.
#include <algorithm>
#include <ashlar/ashlar.hpp>
#include <cstdio>

#include "gas.hpp"

using namespace ashlar;
using namespace euler;

namespace {

using Read = const Array4<const double>&;
using Write = const Array4<double>&;

// Half of the monotonised central slope through three values.
KOKKOS_INLINE_FUNCTION double half_slope(double before, double here, double after) {
  const double behind = here - before;
  const double ahead = after - here;
  const double size =
      Kokkos::min(Kokkos::fabs(behind + ahead) / 4, Kokkos::min(Kokkos::fabs(behind), Kokkos::fabs(ahead)));
  return behind * ahead > 0 ? Kokkos::copysign(size, ahead) : 0;
}

void set_primitives(MultiFab& primitives, const MultiFab& state, const Gas gas) {
  ParallelFor(
      std::tie(primitives, state), Grow{primitives.nghost()},
      KOKKOS_LAMBDA(int i, int j, int k, Write w, Read u) {
        store(w, i, j, k, gas.primitive(load(u, i, j, k)));
      },
      "euler3d::primitives");
}

// Face i lies between cells i - 1 and i. What leaves one cell enters the next, so the sums are conserved.
template <int Axis>
void add_fluxes(MultiFab& rates, const MultiFab& primitives, const Geometry& geom, const Gas gas) {
  if (geom.is_flat(Axis)) return;
  constexpr int di = Axis == 0 ? 1 : 0;
  constexpr int dj = Axis == 1 ? 1 : 0;
  constexpr int dk = Axis == 2 ? 1 : 0;
  MultiFab fluxes = MultiFab::scratch(rates.layout(), nvar, 0, IndexType::face(Axis));
  ParallelFor(
      std::tie(fluxes, primitives),
      KOKKOS_LAMBDA(int i, int j, int k, Write flux, Read w) {
        State left;
        State right;
        for (int n = 0; n < nvar; ++n) {
          const auto at = [&](int cells) { return w(i + cells * di, j + cells * dj, k + cells * dk, n); };
          left[n] = at(-1) + half_slope(at(-2), at(-1), at(0));
          right[n] = at(0) - half_slope(at(-1), at(0), at(1));
        }
        store(flux, i, j, k, gas.flux<Axis>(left, right));
      },
      "euler3d::fluxes");
  const double over_dx = 1 / geom.cell_size()[Axis];
  ParallelFor(
      std::tie(rates, fluxes),
      KOKKOS_LAMBDA(int i, int j, int k, Write rate, Read flux) {
        for (int n = 0; n < nvar; ++n)
          rate(i, j, k, n) += over_dx * (flux(i, j, k, n) - flux(i + di, j + dj, k + dk, n));
      },
      "euler3d::divergence");
}

// Takes the scratch that a step will take, which then waits in the pool.
void reserve_scratch(const MultiFab& state, const Geometry& geom) {
  const MultiFab primitives = MultiFab::scratch(state.layout(), nvar, state.nghost());
  for (int axis = 0; axis < 3; ++axis) {
    if (!geom.is_flat(axis)) MultiFab::scratch(state.layout(), nvar, 0, IndexType::face(axis));
  }
}

bool is_all_even(const InputValue& side) {
  if (side.is_list()) return std::ranges::all_of(side.items(), is_all_even);
  return side.is("even") || (side.is_map() && side["neumann"].is("0"));
}

// What is a plane of symmetry for heat mirrors the normal momentum without turning it round.
void warn_of_even_walls(const InputValue& wall) {
  if (is_all_even(wall)) {
    std::fprintf(stderr,
                 "warning: %s: gas flows through an even wall; use reflect for a solid wall or a plane of "
                 "symmetry, and outflow for an open side\n",
                 wall.place().c_str());
  } else if (wall.is_map()) {
    for (const char* part : {"lo", "hi", "then", "else"}) warn_of_even_walls(wall[part]);
  }
}

void set_initial(MultiFab& state, const Inputs& inputs, const Geometry& geom, const Gas gas) {
  int comp = 0;
  for (const std::string name : {"density", "vx", "vy", "vz", "pressure"}) {
    const InputValue value = inputs["euler." + name];
    state.set(value.formula(), geom, comp);
    const bool must_be_positive = name == "density" || name == "pressure";
    if (const auto [least, cell] = min_location(state, comp++); must_be_positive && least <= 0) {
      std::ostringstream why;
      why << "is " << least << " at cell " << cell << "; it must be above 0";
      value.fail(why.str());
    }
  }
  ParallelFor(
      state,
      KOKKOS_LAMBDA(int i, int j, int k, Write u) { store(u, i, j, k, gas.conserved(load(u, i, j, k))); });
}

// The limiter keeps its bounds up to a Courant number of 1/2.
double stability_limit(const MultiFab& state, const Geometry& geom, const Gas gas) {
  const auto speeds = KOKKOS_LAMBDA(int i, int j, int k, Read u) {
    State w = gas.primitive(load(u, i, j, k));
    const double c = gas.sound_speed(w);
    return RealVect(Kokkos::fabs(w[1]) + c, Kokkos::fabs(w[2]) + c, Kokkos::fabs(w[3]) + c);
  };
  return cfl_limit(state, geom, speeds, "euler3d::cfl") / 2;
}

void simulate(Driver& driver) {
  const Geometry& geom = driver.geometry();
  const Gas gas{driver.inputs()["euler.gamma"].number()};
  if (gas.gamma <= 1) driver.inputs()["euler.gamma"].fail("must be above 1");
  const Walls walls = driver.walls(
      nvar, {{"reflect", [](int axis, int n) { return n == 1 + axis ? Wall::odd() : Wall::even(); }},
             {"outflow", [](int, int) { return Wall::extrapolate(0); }}});
  for (int axis = 0; axis < 3; ++axis) {
    if (driver.runtime().comm().rank() == 0 && !geom.is_flat(axis))
      warn_of_even_walls(driver.inputs()[std::string("boundary.") + "xyz"[axis]]);
  }

  MultiFab state(driver.layout(), nvar, geom.reach(2));
  RungeKutta stepper(state, walls, RungeKutta::Method::ssp2);
  reserve_scratch(state, geom);
  set_initial(state, driver.inputs(), geom, gas);  // The slow part comes once every field has found room.
  state.fill_boundary(walls, 0);  // A wall with no value at the start is refused before any output.
  const auto rhs = [&](MultiFab& rates, const MultiFab& now, double /*time*/) {
    MultiFab primitives = MultiFab::scratch(now.layout(), nvar, now.nghost());
    set_primitives(primitives, now, gas);
    rates.set(0);
    add_fluxes<0>(rates, primitives, geom, gas);
    add_fluxes<1>(rates, primitives, geom, gas);
    add_fluxes<2>(rates, primitives, geom, gas);
  };

  driver.add_state(state, {"density", "momentum_x", "momentum_y", "momentum_z", "energy"}, {.walls = walls});
  driver.add_derived({"vx", "vy", "vz", "pressure"}, [&](MultiFab& derived, double /*time*/) {
    MultiFab primitives = MultiFab::scratch(state.layout(), nvar, 0);
    set_primitives(primitives, state, gas);
    derived.copy_from(primitives, 1, 0, 4);
  });
  driver.loop([&] { return stability_limit(state, geom, gas); },
              [&](const Steps& steps) { stepper.step(steps.time_at(0), steps.dt, rhs); });
}

}  // namespace

int main(int argc, char** argv) {
  const AppInfo app{"euler3d",
                    "Solves the Euler equations of an ideal gas. A wall may also be `reflect` or `outflow`.",
                    {{"euler.density", "", "at time 0: a number, or an expression in x, y and z"},
                     {"euler.pressure", "", "at time 0"},
                     {"euler.vx", "0", "the velocity along x at time 0"},
                     {"euler.vy", "0", "along y"},
                     {"euler.vz", "0", "along z"},
                     {"euler.gamma", "1.4", "the ratio of specific heats"}}};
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
