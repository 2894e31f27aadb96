// Landau damping of a plasma wave, by the electrostatic particle-in-cell method. Lengths are in Debye
// lengths, and times in inverse plasma frequencies. The ions are a fixed, uniform background.
#include <ashlar/ashlar.hpp>
#include <numbers>

using namespace ashlar;

enum Attribute : std::uint8_t { vx, vy, vz, charge };

// A Maxwellian, whose density is 1 + amplitude cos(k x). Along x, positions and velocities fill a lattice:
// this "quiet start" has far less noise than random numbers.
void load(ParticleContainer& electrons, const Geometry geom, std::int64_t count, double amplitude) {
  constexpr double two_pi = 2 * std::numbers::pi;
  const RealVect lo = geom.lo(), hi = geom.hi();
  const double each = (hi[0] - lo[0]) * (hi[1] - lo[1]) * (hi[2] - lo[2]) / static_cast<double>(count);
  const ParticleRandom random(/*seed=*/1);
  const auto set = KOKKOS_LAMBDA(const ParticleRef& p, std::int64_t number) {
    const double n = static_cast<double>(number) + 0.5;
    const double share = n / static_cast<double>(count);
    p.move_to({lo[0] + share * (hi[0] - lo[0]), lo[1] + random.uniform(p.id(), 1) * (hi[1] - lo[1]),
               lo[2] + random.uniform(p.id(), 2) * (hi[2] - lo[2])});
    const double radius = Kokkos::sqrt(-2 * Kokkos::log(1 - Kokkos::fmod(n * 0.7548776662466927, 1.0)));
    p.real(vx) = radius * Kokkos::cos(two_pi * Kokkos::fmod(n * 0.5698402909980532, 1.0));
    p.real(vy) = random.normal(p.id(), 1);
    p.real(vz) = random.normal(p.id(), 2);
    p.real(charge) = -each * (1 + amplitude * Kokkos::cos(two_pi * share));
  };
  electrons.add(count, set);
}

// Leapfrog: the velocity changes for `kick`, and then the position for `drift`.
void push(ParticleContainer& electrons, const MultiFab& field, double kick, double drift) {
  const auto move = KOKKOS_LAMBDA(const ParticleRef& p, const Kokkos::Array<double, 3>& e) {
    RealVect x = p.position();
    for (int axis = 0; axis < 3; ++axis) {
      p.real(vx + axis) -= kick * e[axis];
      x[axis] += drift * p.real(vx + axis);
    }
    p.move_to(x);
  };
  ParallelFor(electrons, interpolated<3>(field), move);
}

void find_charge(MultiFab& rho, const ParticleContainer& electrons) {
  deposit(electrons, rho, KOKKOS_LAMBDA(const ConstParticleRef& p) { return p.real(charge); });
}

// E = -grad phi, by central differences.
void find_field(MultiFab& field, MultiFab& phi, const Geometry geom) {
  const auto gradient = KOKKOS_LAMBDA(int i, int j, int k, Array4<double> e, Array4<const double> potential) {
    for (int axis = 0; axis < 3; ++axis) {
      const IntVect cell(i, j, k), step = IntVect::unit(axis) * geom.reach(1);
      e(cell, axis) = (potential(cell - step) - potential(cell + step)) / (2 * geom.cell_size()[axis]);
    }
  };
  phi.fill_boundary(geom);
  ParallelFor(std::tie(field, std::as_const(phi)), gradient);
  field.fill_boundary(geom);
}

void simulate(Driver& driver) {
  const Geometry& geom = driver.geometry();
  const Layout& layout = driver.layout();
  const double dt = driver.time_step(/*limit=*/2);
  MultiFab rho(layout, 1, 0), phi(layout, 1, geom.reach(1)), field(layout, 3, geom.reach(1));
  ParticleContainer electrons(geom, layout, {.reals = {"vx", "vy", "vz", "charge"}});
  Multigrid poisson(layout, Walls(geom));
  const auto solve = [&] {
    find_charge(rho, electrons);
    poisson.solve(phi, rho, {.remove_mean = true});  // The mean is the ions'.
    find_field(field, phi, geom);
  };

  driver.add_state(rho, {"rho"});
  driver.add_state(phi, {"phi"});  // Each solve starts from the last.
  driver.add_state(electrons, "electrons");
  const double volume = geom.cell_size()[0] * geom.cell_size()[1] * geom.cell_size()[2];
  driver.add_history("charge", [&](double /*time*/) { return rho.sum() * volume; });
  driver.add_history("field_energy", [&](double /*time*/) { return dot(field, field) * volume / 2; });
  driver.on_start([&] {
    const Inputs& inputs = driver.inputs();
    load(electrons, geom, inputs["plasma.particles"].integer(1, 1LL << 40),
         inputs["plasma.amplitude"].number());
    solve();
    push(electrons, field, -dt / 2, 0);  // Velocities are half a step behind.
  });
  driver.on_restart([&](std::int64_t /*step*/, double /*time*/) { find_field(field, phi, geom); });
  driver.loop(dt, [&](const Steps& steps) {
    for (std::int64_t n = 0; n < steps.count; ++n) {
      push(electrons, field, steps.dt, steps.dt);
      solve();
    }
  });
}

int main(int argc, char** argv) {
  const AppInfo app{"landau",
                    "Follows one wavelength of a plasma wave, by particle in cell.",
                    {{"plasma.particles", "200000", "how many electrons stand for the plasma"},
                     {"plasma.amplitude", "0.05", "of the wave in the density"}}};
  return run_app(argc, argv, app, simulate, {.periodic = {true, true, true}});
}
