// The potential of a small star in a large box, on levels that close in on it.
#include <ashlar/ashlar.hpp>

using namespace ashlar;

// Plummer's sphere, with G and the mass 1.
constexpr double core = 0.01;
double potential_at(double x, double y, double z) {
  return -1 / std::sqrt(x * x + y * y + z * z + core * core);
}
double minus_4_pi_density(double x, double y, double z) {
  return 3 * core * core * std::pow(potential_at(x, y, z), 5);
}

void solve(Runtime& runtime) {
  const Comm& comm = runtime.comm();
  const Geometry geom(Box(0, 31), {-1, -1, -1}, {1, 1, 1}, /*periodic=*/{false, false, false});
  const Layout layout(BoxArray::for_ranks(geom.domain(), comm.size()), comm);

  AmrMesh mesh(geom, layout, {.max_level = 5});
  for (int level = 1; level <= 5; ++level) {
    const int first = 16 * (1 << level) - 16;  // of the 32 cells in the middle
    mesh.set_cells(level, BoxArray({Box(first, first + 31)}));
  }

  std::vector<MultiFab> potential, f;
  for (int level = 0; level < mesh.num_levels(); ++level) {
    potential.emplace_back(mesh.layout(level), 1, 0);
    f.emplace_back(mesh.layout(level), 1, 0).set(minus_4_pi_density, mesh.geometry(level));
  }

  CompositeMultigrid solver(mesh, Walls(geom).set(Wall::dirichlet(potential_at)));
  const SolveResult result = solver.solve(potential, f);  // -div grad potential = f
  const auto gravity = solver.fluxes(potential);          // gravity[axis][level], on faces

  const double depth = composite_stats(mesh.levels(potential)).min;
  const double strongest = gravity[0].back().max();
  if (comm.rank() == 0)
    std::printf("iterations %d depth %.4f gravity %.1f\n", result.iterations, depth, strongest);
}

int main(int argc, char** argv) { return run(argc, argv, solve); }
