// Refinement: a vortex winds a blob into a spiral, and unwinds it. dphi/dt + div(u phi) = 0.
#include <ashlar/ashlar.hpp>
#include <numbers>

using namespace ashlar;
using std::numbers::pi;

using Law = ConservationLaw</*NComp=*/1>;
using State = Law::State;

// sin^2(pi x) from 0 to 1, by Taylor's series about 1/2. A CPU can run that on 8 cells at once, unlike sin.
KOKKOS_FORCEINLINE_FUNCTION double sin_squared(double x) {
  const double a = (x - 0.5) * (x - 0.5) * (pi * pi);
  const double tail = multiply_add(a, multiply_add(a, 1. / 40320, -1. / 720), 1. / 24);
  const double sine = multiply_add(a * a, tail, multiply_add(a, -0.5, 1));
  return sine * sine;
}

// (-dpsi/dy, dpsi/dx, 0) on the low face of cell (i, j), where psi = sin^2(pi x) sin^2(pi y) / pi. As a
// difference between nodes it has no divergence, and a coarse face carries just what its fine ones do.
KOKKOS_FORCEINLINE_FUNCTION double swirl(int i, int j, const RealVect& dx, int axis) {
  const double left = sin_squared(i * dx[0]), right = sin_squared((i + 1) * dx[0]);
  const double bottom = sin_squared(j * dx[1]), top = sin_squared((j + 1) * dx[1]);
  if (axis == 0) return left * (bottom - top) * (1 / (pi * dx[1]));
  return axis == 1 ? bottom * (right - left) * (1 / (pi * dx[0])) : 0;
}

// cos(pi t / 2), up to t = 4.
KOKKOS_FORCEINLINE_FUNCTION double strength(double time) { return 1 - 2 * sin_squared(time / 4); }

KOKKOS_INLINE_FUNCTION double blob(double x, double y, double /*z*/) {
  return 1 + Kokkos::exp(-((x - 0.5) * (x - 0.5) + (y - 0.75) * (y - 0.75)) / 0.01);
}

// The distance from the first state, by the finest cells at each place.
double mean_error(const std::vector<FieldLevel>& levels) {
  const auto error = KOKKOS_LAMBDA(const LevelCell& cell) {
    const RealVect x = cell.position();
    return Kokkos::fabs(cell.value() - blob(x[0], x[1], x[2]));
  };
  const Geometry& geom = levels[0].geom;
  return composite_integral(levels, error) / (geom.hi()[2] - geom.lo()[2]);
}

void simulate(Driver& driver) {
  const auto upwind = KOKKOS_LAMBDA(const Law::Face& face) {
    const double u =
        strength(face.time()) * swirl(face.index()[0], face.index()[1], face.cell_size(), face.axis);
    return State{{u * (u > 0 ? face.left[0] : face.right[0])}};
  };
  const auto drift = KOKKOS_LAMBDA(const Law::Cell& cell, const State& slope, int axis) {
    const int i = cell.index()[0], j = cell.index()[1];
    const double low = swirl(i, j, cell.cell_size(), axis);
    const double high = swirl(i + (axis == 0), j + (axis == 1), cell.cell_size(), axis);
    return State{{strength(cell.time()) / 2 * (low + high) * slope[0]}};
  };
  // The flow stops at t = 1. Without the floor, a step from there would have no limit.
  const auto speeds = KOKKOS_LAMBDA(const Law::Cell& cell) {
    const double most = Kokkos::max(Kokkos::fabs(strength(cell.time())), 0.3);
    const int i = cell.index()[0], j = cell.index()[1];
    return RealVect(most * swirl(i, j, cell.cell_size(), 0), most * swirl(i, j, cell.cell_size(), 1), 0);
  };
  const auto law = Law().flux(upwind).quasilinear(drift).wave_speed(speeds);
  MultiFab phi(driver.layout(), 1, driver.geometry().reach(2));
  FiniteVolume solver(phi, driver.walls(), law.limiter(SlopeLimiter::Unlimited()));

  const auto initial = [](MultiFab& state, const Geometry& geom) { state.set(blob, geom); };
  const auto in_blob = KOKKOS_LAMBDA(const LevelCell& cell) {
    return cell.value() > (cell.level() == 0 ? 1.01 : 1.1);
  };
  driver.add_state(phi, {"phi"});
  driver.on_end([&](double) { driver.say("mean error " + std::to_string(mean_error(driver.levels(phi)))); });
  driver.loop(solver, {.initial = initial, .tag = tag_where(in_blob)});
}

int main(int argc, char** argv) {
  const AppInfo app{"vortex", "Carries a blob round the single vortex, which brings it back at t = 2.", {}};
  return run_app(argc, argv, app, simulate, {.periodic = {true, true, true}});
}
