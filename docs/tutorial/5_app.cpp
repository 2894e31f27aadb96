// An app of your own: Burgers's equation along x, du/dt + d(u^2 / 2)/dx = 0.
#include <ashlar/ashlar.hpp>

using namespace ashlar;

// Rusanov's flux between two values.
KOKKOS_INLINE_FUNCTION double flux(double left, double right) {
  const double speed = Kokkos::max(Kokkos::fabs(left), Kokkos::fabs(right));
  return (left * left + right * right) / 4 - speed * (right - left) / 2;
}

void set_rates(MultiFab& dudt, const MultiFab& state, double dx) {
  ParallelFor(
      std::tie(dudt, state), KOKKOS_LAMBDA(int i, int j, int k, Array4<double> rate, Array4<const double> u) {
        rate(i, j, k) = (flux(u(i - 1, j, k), u(i, j, k)) - flux(u(i, j, k), u(i + 1, j, k))) / dx;
      });
}

double stability_limit(const MultiFab& state, const Geometry& geom) {
  return cfl_limit(
      state, geom,
      KOKKOS_LAMBDA(int i, int j, int k, Array4<const double> u) { return RealVect(u(i, j, k), 0, 0); });
}

void simulate(Driver& driver) {
  const Geometry& geom = driver.geometry();
  MultiFab state(driver.layout(), 1, {1, 0, 0});
  state.set(driver.inputs()["burgers.initial"].formula(), geom);
  const Walls walls = driver.walls();
  RungeKutta stepper(state, walls, RungeKutta::Method::ssp3);
  const auto rhs = [&](MultiFab& dudt, const MultiFab& u, double /*time*/) {
    set_rates(dudt, u, geom.cell_size()[0]);
  };

  driver.add_state(state, {"u"});
  driver.add_derived({"dudt"}, [&](MultiFab& dudt, double time) {
    state.fill_boundary(walls, time);
    rhs(dudt, state, time);
  });
  driver.add_history("squares", [&](double /*time*/) { return dot(state, state); });
  driver.loop([&] { return stability_limit(state, geom); },
              [&](const Steps& steps) { stepper.step(steps.time_at(0), steps.dt, rhs); });
}

int main(int argc, char** argv) {
  const AppInfo app{
      "burgers", "Solves Burgers's equation along x.", {{"burgers.initial", "", "u at time 0"}}};
  return run_app(argc, argv, app, simulate);
}
