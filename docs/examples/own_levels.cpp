// Refinement with a loop of one's own: a disc drifts once round a periodic square, on three levels.
#include <ashlar/ashlar.hpp>

using namespace ashlar;
using Levels = std::vector<MultiFab>;

double disc(double x, double y, double /*z*/) { return std::hypot(x - 0.5, y - 0.5) < 0.15 ? 1 : 0; }

// Upwind fluxes across one axis, for a velocity of (1, 1).
MultiFab fluxes(const MultiFab& phi, int axis) {
  MultiFab flux = MultiFab::scratch(phi.layout(), 1, 0, IndexType::face(axis));
  ParallelFor(
      std::tie(flux, phi),
      KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& f, const Array4<const double>& u) {
        f(i, j, k) = u(IntVect(i, j, k) - IntVect::unit(axis));
      });
  return flux;
}

void add_gain(MultiFab& phi, const MultiFab& flux, int axis, double dt_over_dx) {
  ParallelFor(
      std::tie(phi, flux),
      KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& u, const Array4<const double>& f) {
        u(i, j, k) += dt_over_dx * (f(i, j, k) - f(IntVect(i, j, k) + IntVect::unit(axis)));
      });
}

void tag_above(FabArray<int>& tags, const MultiFab& phi, double least) {
  ParallelFor(
      std::tie(tags, phi),
      KOKKOS_LAMBDA(int i, int j, int k, const Array4<int>& tag, const Array4<const double>& u) {
        tag(i, j, k) = u(i, j, k) > least ? 1 : 0;
      });
}

// All levels take the same step. To subcycle, give fill_patch the level below at two times, as a CoarseData.
void step(const AmrMesh& mesh, Levels& phi, const Walls& walls, double time, double dt) {
  fill_patch(mesh, phi, walls, time);
  std::vector<FluxRegister> registers;  // Number n is between levels n and n + 1.
  for (int level = 1; level < mesh.num_levels(); ++level) registers.emplace_back(mesh, level, /*ncomp=*/1);

  for (int level = 0; level < mesh.num_levels(); ++level) {
    const MultiFab flux[] = {fluxes(phi[level], 0), fluxes(phi[level], 1)};
    for (int axis = 0; axis < 2; ++axis) {
      add_gain(phi[level], flux[axis], axis, dt / mesh.geometry(level).cell_size()[axis]);
      if (level > 0) registers[level - 1].add_fine(flux[axis], dt);
      if (level + 1 < mesh.num_levels()) registers[level].add_coarse(flux[axis], dt);
    }
  }
  for (int level = 0; level + 1 < mesh.num_levels(); ++level) registers[level].reflux(phi[level]);
  average_down(mesh, phi);
}

void simulate(Runtime& runtime) {
  const Geometry geom(Box(0, {31, 31, 0}), {0, 0, 0}, {1, 1, 1}, /*periodic=*/{true, true, true});
  const Walls walls(geom);
  AmrMesh mesh(geom, Layout(BoxArray(geom.domain(), 16), runtime.comm()), {.max_level = 2, .nghost = 1});
  Levels phi;
  phi.emplace_back(mesh.layout(0), 1, geom.reach(1));
  const auto regrid = [&](double time) {
    mesh.regrid(
        0, [&](int level, FabArray<int>& tags) { tag_above(tags, phi[level], level == 0 ? 0.02 : 0.1); });
    remake_levels(mesh, phi, walls, time);
  };

  // A regrid adds one level at most. Each takes the disc afresh.
  phi[0].set(disc, geom);
  for (int level = 1; level <= mesh.options().max_level; ++level) {
    regrid(0);
    phi[level].set(disc, mesh.geometry(level));
  }
  average_down(mesh, phi);
  const double first_total = composite_stats(mesh.levels(phi)).sum;

  const int steps = 320;
  const double dt = 1.0 / steps;
  for (int n = 1; n <= steps; ++n) {
    step(mesh, phi, walls, (n - 1) * dt, dt);
    if (n % 2 == 0) regrid(n * dt);
  }

  write_plotfile("disc.hdf", level_fields(mesh.levels(phi), {"phi"}), steps * dt, steps);
  const double change = composite_stats(mesh.levels(phi)).sum / first_total - 1;
  if (runtime.comm().rank() == 0) std::printf("the total has changed by %.1e\n", change);
}

int main(int argc, char** argv) { return run(argc, argv, simulate); }
