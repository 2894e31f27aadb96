// euler3d's initial and boundary conditions, and its words for a state that has gone bad.
#include <algorithm>
#include <cmath>
#include <sstream>

#include "euler3d.hpp"

using namespace ashlar;

namespace euler {
namespace {

constexpr std::array<const char*, nvar> primitive_names = {"density", "vx", "vy", "vz", "pressure"};

bool must_be_positive(int comp) { return comp == 0 || comp == 4; }

bool is_all_even(const InputValue& side) {
  if (side.is_list()) return std::ranges::all_of(side.items(), is_all_even);
  return side.is("even") || (side.is_map() && side["neumann"].is("0"));
}

bool has_dirichlet(const InputValue& side) {
  if (side.is_list()) return std::ranges::any_of(side.items(), has_dirichlet);
  return side.is_map() && side["dirichlet"].present() && !side["dirichlet"].is("0");
}

// What is a plane of symmetry for heat mirrors the normal momentum without turning it round.
void warn_of_walls(const Driver& driver, const InputValue& wall, bool limit_every_step) {
  if (is_all_even(wall)) {
    driver.warn(wall.place() +
                ": gas flows through an even wall; use reflect for a solid wall or a plane of symmetry, and "
                "outflow for an open side");
  } else if (has_dirichlet(wall) && !limit_every_step) {
    driver.warn(wall.place() +
                ": explicit steps may be too long for the gas that a dirichlet wall lets in; use inflow");
  } else if (wall.is_map()) {
    for (const char* part : {"lo", "hi", "then", "else"}) warn_of_walls(driver, wall[part], limit_every_step);
  }
}

std::vector<Wall> read_inflow(const InputValue& inflow, const Gas& gas) {
  inflow.allow_only({"density", "vx", "vy", "vz", "pressure"});
  std::vector<Formula> w;
  for (int comp = 0; comp < nvar; ++comp) {
    const InputValue value = inflow[primitive_names[comp]];
    if (!value.present() && must_be_positive(comp)) value.fail("is required");
    w.push_back(value.present() ? value.formula_in_time() : Formula(0));
    const bool is_constant = !w[comp].varies_in_space() && !w[comp].varies_in_time();
    if (must_be_positive(comp) && is_constant && w[comp]({}, 0) <= 0) value.fail("must be above 0");
  }
  const Formula energy =
      gas.energy_per_pressure * w[4] + 0.5 * w[0] * (w[1] * w[1] + w[2] * w[2] + w[3] * w[3]);
  std::vector<Wall> each = {Wall::fixed(w[0])};
  for (int comp = 1; comp <= 3; ++comp) each.push_back(Wall::fixed(w[0] * w[comp]));
  each.push_back(Wall::fixed(energy.named(inflow.place() + ": the energy, from its pressure and speeds")));
  return each;
}

}  // namespace

FlowWalls read_walls(const Driver& driver, const Gas& gas, bool is_hancock) {
  bool limit_every_step = is_hancock;
  const auto reflect = [](int axis, int comp) { return comp == 1 + axis ? Wall::odd() : Wall::even(); };
  const auto outflow = [](int /*axis*/, int /*comp*/) { return Wall::extrapolate(0); };
  const auto inflow = [&](int /*axis*/, const InputValue& value) {
    limit_every_step = true;
    return read_inflow(value, gas);
  };
  const Walls walls = driver.walls(nvar, {{"reflect", reflect}, {"outflow", outflow}}, {{"inflow", inflow}});
  for (int axis = 0; axis < 3; ++axis) {
    if (!driver.geometry().is_flat(axis))
      warn_of_walls(driver, driver.inputs()[std::string("boundary.") + "xyz"[axis]], limit_every_step);
  }
  return {walls, limit_every_step};
}

void set_initial(MultiFab& state, const Geometry& geom, const Inputs& inputs, const Gas gas) {
  for (int comp = 0; comp < nvar; ++comp) {
    const InputValue value = inputs[std::string("euler.") + primitive_names[comp]];
    state.set(value.formula(), geom, comp);
    if (const auto [least, cell] = min_location(state, comp); must_be_positive(comp) && least <= 0) {
      std::ostringstream why;
      why << "is " << least << " at cell " << cell << "; it must be above 0";
      value.fail(why.str());
    }
  }
  ParallelFor(
      state, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& u) {
        const State conserved = gas.conserved(load(u, i, j, k));
        for (int n = 0; n < nvar; ++n) u(i, j, k, n) = conserved[n];
      });
}

std::string describe(std::span<const double> state) {
  const auto is_bad = [&](int comp) {
    return !std::isfinite(state[comp]) || (must_be_positive(comp) && state[comp] <= 0);
  };
  int comp = 0;
  while (comp < nvar - 1 && !is_bad(comp)) ++comp;
  std::ostringstream text;
  text << primitive_names[comp] << " is " << state[comp];
  const double kinetic = state[0] * (state[1] * state[1] + state[2] * state[2] + state[3] * state[3]) / 2;
  if (comp == 4 && std::abs(state[4]) < 1e-13 * kinetic)
    text << " (lost in the rounding of a kinetic energy of " << kinetic << ", so start with warmer gas)";
  return text.str();
}

}  // namespace euler
