// Tracers: points that move with the gas, by Heun's method over each step of level 0.
#include "euler3d.hpp"

using namespace ashlar;

namespace euler {
namespace {

KOKKOS_INLINE_FUNCTION RealVect velocity_at(const Interpolant& gas, const RealVect& x) {
  const double density = gas(x, 0);
  return {gas(x, 1) / density, gas(x, 2) / density, gas(x, 3) / density};
}

KOKKOS_INLINE_FUNCTION bool has_walls(const Geometry& geom, int axis) {
  return !geom.is_periodic(axis) && !geom.is_flat(axis);
}

KOKKOS_INLINE_FUNCTION double within_walls(const Geometry& geom, int axis, double x) {
  return has_walls(geom, axis) ? Kokkos::clamp(x, geom.lo()[axis], geom.hi()[axis]) : x;
}

// A tracer that reaches a wall stops there, until `sample` finds whether the wall is open at that place.
void advance(ParticleContainer& tracers, const std::vector<FieldLevel>& gas, double dt) {
  const Geometry geom = gas[0].geom;
  const auto predict = KOKKOS_LAMBDA(const ParticleRef& p) {
    RealVect x = p.position();
    for (int axis = 0; axis < 3; ++axis) {
      const double ahead = x[axis] + dt * p.real(axis);
      x[axis] = within_walls(geom, axis, ahead);
      p.real(axis) -= (ahead - x[axis]) / dt;
    }
    p.move_to(x);
  };
  const auto correct = KOKKOS_LAMBDA(const ParticleRef& p, const Interpolant& u) {
    RealVect x = p.position();
    const RealVect v = velocity_at(u, x);
    for (int axis = 0; axis < 3; ++axis)
      x[axis] = within_walls(geom, axis, x[axis] + dt / 2 * (v[axis] - p.real(axis)));
    p.move_to(x);
  };
  ParallelFor(tracers, predict, "euler3d::predict_tracers");
  ParallelFor(tracers, gas, correct, "euler3d::correct_tracers");
}

// Gives each tracer the gas's velocity, and lets out those that it carries through a wall. Where a wall is
// solid, the ghost's momentum is the opposite of the cell's.
void sample(ParticleContainer& tracers, const std::vector<FieldLevel>& gas) {
  const Geometry geom = gas[0].geom;
  const auto take_velocity = KOKKOS_LAMBDA(const ParticleRef& p, const Interpolant& u) {
    RealVect x = p.position();
    const IntVect cell = p.cell();
    const RealVect v = velocity_at(u, x);
    for (int axis = 0; axis < 3; ++axis) {
      p.real(axis) = v[axis];
      if (!has_walls(geom, axis) || v[axis] == 0) continue;
      const int way = v[axis] > 0 ? 1 : -1;
      const double wall = way > 0 ? geom.hi()[axis] : geom.lo()[axis];
      const double rounding = 1e-15 * (Kokkos::fabs(geom.lo()[axis]) + Kokkos::fabs(geom.hi()[axis]));
      if (Kokkos::fabs(x[axis] - wall) > rounding) continue;
      if (u.array()(cell + way * IntVect::unit(axis), 1 + axis) != -u.array()(cell, 1 + axis))
        x[axis] = wall + way * geom.cell_size()[axis];
    }
    p.move_to(x);
  };
  ParallelFor(tracers, gas, take_velocity, "euler3d::sample_tracers");
}

// A tracer's id is then its cell's number, i + nx (j + ny k).
void seed(ParticleContainer& tracers, const Driver& driver, const InputValue& section) {
  section.allow_only({"every", "where"});
  const IntVect every = section["every"].present() ? section["every"].int_vect(1, 1 << 30) : 1;
  MultiFab wanted(driver.layout(), 1, 0);
  wanted.set(section["where"].present() ? section["where"].formula() : Formula(1), driver.geometry());
  FabArray<int> counts(driver.layout(), 1, 0);
  ParallelFor(
      std::tie(counts, std::as_const(wanted)),
      KOKKOS_LAMBDA(int i, int j, int k, const Array4<int>& count, const Array4<const double>& where) {
        const bool is_on_lattice = i % every[0] == 0 && j % every[1] == 0 && k % every[2] == 0;
        count(i, j, k) = is_on_lattice && where(i, j, k) != 0 ? 1 : 0;
      });
  tracers.add(counts, KOKKOS_LAMBDA(const ParticleRef& /*p*/, std::int64_t /*n*/){});
  if (tracers.size() == 0)
    driver.warn(section.place() +
                ": `where` holds at none of the centres that `every` picks, so there are no tracers");
}

}  // namespace

std::unique_ptr<ParticleContainer> add_tracers(Driver& driver, const MultiFab& state) {
  const InputValue section = driver.inputs()["tracers"];
  if (!section.present()) return nullptr;
  auto owned = std::make_unique<ParticleContainer>(
      driver.geometry(), driver.layout(),
      ParticleOptions{.reals = {"vx", "vy", "vz"}, .boundaries = ParticleBoundary::absorb});
  ParticleContainer& tracers = *owned;
  seed(tracers, driver, section);
  driver.add_state(tracers, "particles", {.optional = true});
  driver.on_start([&] { sample(tracers, driver.levels(state)); });
  driver.on_restart([&](std::int64_t /*step*/, double /*time*/) { sample(tracers, driver.levels(state)); });
  driver.after_step([&](double /*time*/, double dt) {
    const std::vector<FieldLevel> gas = driver.levels(state);
    advance(tracers, gas, dt);
    sample(tracers, gas);
  });
  driver.on_end([&](double /*time*/) {
    driver.say("tracers: inside=" + std::to_string(tracers.size()) +
               " gone=" + std::to_string(tracers.num_absorbed()));
  });
  return owned;
}

}  // namespace euler
