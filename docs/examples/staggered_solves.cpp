// Two elliptic solves off the cell centres: a capacitor's potential on nodes, and viscosity on faces.
#include <ashlar/ashlar.hpp>
#include <numbers>

using namespace ashlar;

// Between plates at 0 and 1, the lower half has 4 times the permittivity of the upper.
void capacitor(const Comm& comm) {
  const Geometry geom(Box(0, 31), {0, 0, 0}, {1, 1, 1}, /*periodic=*/{true, true, false});
  const Layout layout(BoxArray::for_ranks(geom.domain(), comm.size()), comm);

  Walls plates(geom);
  plates.set(2, Side::lo, Wall::dirichlet(0)).set(2, Side::hi, Wall::dirichlet(1));
  MultiFab eps(layout, 1, 0);
  eps.set([](double, double, double z) { return z < 0.5 ? 4 : 1; }, geom);

  MultiFab potential(layout, 1, 0, IndexType::node());
  const MultiFab charge(layout, 1, 0, IndexType::node());
  StaggeredMultigrid solver(layout, IndexType::node(), plates, {.b_faces = {&eps, &eps, &eps}});
  solver.solve(potential, charge);  // -div eps grad potential = charge

  const std::array<MultiFab, 3> displacement = solver.fluxes(potential);  // on the x, y and z edges

  const double along_z = displacement[2].max();
  if (comm.rank() == 0) std::printf("D is %.8f\n", along_z);
}

// A vortex decays in a square whose walls let it slip.
void viscous_decay(const Comm& comm) {
  constexpr double pi = std::numbers::pi;
  const Geometry geom(Box(0, {31, 31, 0}), {0, 0, 0}, {1, 1, 1}, /*periodic=*/{false, false, true});
  const Layout layout(BoxArray::for_ranks(geom.domain(), comm.size()), comm);
  MultiFab u(layout, 1, 0, IndexType::face(0));
  u.set([](double x, double y, double) { return std::sin(pi * x) * std::cos(pi * y); }, geom);
  const double before = u.max();

  const double nu = 0.1, dt = 0.05;
  const Walls slip = Walls(geom).set(0, Wall::odd()).set(1, Wall::even());
  StaggeredMultigrid viscous(layout, IndexType::face(0), slip, {.a = 1, .b = nu * dt});
  for (int step = 0; step < 10; ++step) viscous.solve(u, u, {.reduction = 1e-3});

  const double after = u.max();
  if (comm.rank() == 0) std::printf("u falls to %.8f\n", after / before);
}

int main(int argc, char** argv) {
  return run(argc, argv, [](Runtime& runtime) {
    capacitor(runtime.comm());
    viscous_decay(runtime.comm());
  });
}
