// Flow in a cavity whose lid slides at speed 1, by Chorin's projection on a staggered (MAC) grid.
#include <ashlar/ashlar.hpp>

using namespace ashlar;
using In = Array4<const double>;
using Velocity = std::array<MultiFab, 2>;  // u on x faces and v on y faces

// One component after a step of advection and viscosity alone, by central differences. Here q is that
// component and a is its axis, and w and b are the other's.
void predict(MultiFab& next, const Velocity& velocity, int axis, const Geometry& geom, double nu, double dt) {
  const IntVect a = IntVect::unit(axis), b = IntVect::unit(1 - axis);
  const double da = geom.cell_size()[axis], db = geom.cell_size()[1 - axis];
  const auto step = KOKKOS_LAMBDA(int i, int j, int k, Array4<double> out, In q, In w) {
    const IntVect f(i, j, k);
    const double ahead = (q(f) + q(f + a)) / 2, behind = (q(f - a) + q(f)) / 2;
    const double above = (q(f) + q(f + b)) * (w(f + b - a) + w(f + b)) / 4;
    const double below = (q(f - b) + q(f)) * (w(f - a) + w(f)) / 4;
    const double advection = (ahead * ahead - behind * behind) / da + (above - below) / db;
    const double laplacian =
        (q(f - a) - 2 * q(f) + q(f + a)) / (da * da) + (q(f - b) - 2 * q(f) + q(f + b)) / (db * db);
    out(f) = q(f) + dt * (nu * laplacian - advection);
  };
  ParallelFor(std::tie(next, velocity[axis], velocity[1 - axis]), step);
}

// The pressure that leaves no divergence has -div grad p = -div u / dt.
void set_source(MultiFab& source, const Velocity& velocity, const RealVect dx, double dt) {
  const auto divergence = KOKKOS_LAMBDA(int i, int j, int k, Array4<double> out, In u, In v) {
    out(i, j, k) = -((u(i + 1, j, k) - u(i, j, k)) / dx[0] + (v(i, j + 1, k) - v(i, j, k)) / dx[1]) / dt;
  };
  ParallelFor(std::tie(source, velocity[0], velocity[1]), divergence);
}

// Subtracts dt grad p from one component, and returns the greatest acceleration since `old`.
double correct(MultiFab& next, const MultiFab& old, const MultiFab& pressure, int axis, double dx,
               double dt) {
  const auto push = KOKKOS_LAMBDA(int i, int j, int k, Array4<double> q, In p) {
    q(i, j, k) -= dt * (p(i, j, k) - p(IntVect(i, j, k) - IntVect::unit(axis))) / dx;
  };
  const auto change = KOKKOS_LAMBDA(int i, int j, int k, In q, In before) {
    return Kokkos::fabs(q(i, j, k) - before(i, j, k));
  };
  ParallelFor(std::tie(next, pressure), push);
  return ParallelReduce(std::tie(next, old), Max{}, change) / dt;
}

void simulate(Driver& driver) {
  const Geometry& geom = driver.geometry();
  const RealVect dx = geom.cell_size();
  const double nu = driver.inputs()["cavity.viscosity"].number();
  const double steady = driver.inputs()["cavity.steady"].number();
  if (nu <= 0) driver.inputs()["cavity.viscosity"].fail("must be above 0");

  const auto field = [&](IndexType type) { return MultiFab(driver.layout(), 1, {1, 1, 0}, type); };
  Velocity velocity{field(IndexType::face(0)), field(IndexType::face(1))};
  Velocity next{field(IndexType::face(0)), field(IndexType::face(1))};
  MultiFab pressure = field(IndexType::cell()), source = field(IndexType::cell());
  const Walls no_slip = Walls(geom).set(Wall::dirichlet(0));
  const std::array walls{Walls(no_slip).set(1, Side::hi, Wall::dirichlet(1)), no_slip};
  const Walls no_flux = Walls(geom).set(Wall::neumann(0));
  Multigrid solver(driver.layout(), no_flux);

  double acceleration = HUGE_VAL;
  driver.add_state(velocity[0], {"u"}, {.walls = walls[0]});
  driver.add_state(velocity[1], {"v"}, {.walls = walls[1]});
  driver.add_state(pressure, {"p"}, {.walls = no_flux});  // Each solve starts from the last.
  driver.add_state(acceleration, "acceleration");
  driver.stop_when([&](double /*time*/) { return acceleration < steady; });

  // Forward Euler's limits: for diffusion, and for central advection at the lid's speed.
  const double limit = std::min(0.5 / nu / (1 / (dx[0] * dx[0]) + 1 / (dx[1] * dx[1])), 2 * nu);
  const auto advance = [&](const Steps& step) {
    for (const int axis : {0, 1}) velocity[axis].fill_boundary(walls[axis], step.time_at(0));
    for (const int axis : {0, 1}) {
      predict(next[axis], velocity, axis, geom, nu, step.dt);
      next[axis].fill_boundary(walls[axis], step.time_at(1));  // It also sets the faces on the walls.
    }
    set_source(source, next, dx, step.dt);
    solver.solve(pressure, source, {.tolerance = 1e-8});
    pressure.fill_boundary(no_flux, step.time_at(1));
    const double along_x = correct(next[0], velocity[0], pressure, 0, dx[0], step.dt);
    const double along_y = correct(next[1], velocity[1], pressure, 1, dx[1], step.dt);
    acceleration = std::max(along_x, along_y);
    std::swap(velocity, next);
  };
  driver.loop([&] { return limit; }, advance);
}

int main(int argc, char** argv) {
  const AppInfo app{"cavity",
                    "Solves for incompressible flow in a cavity with a sliding lid.",
                    {{"cavity.viscosity", "0.01", "kinematic; in a unit square, 1 / the Reynolds number"},
                     {"cavity.steady", "1e-5", "the run ends when no velocity changes faster than this"}}};
  return run_app(argc, argv, app, simulate, {.periodic = {false, false, true}});
}
