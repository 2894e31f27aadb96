// The benchmark's particle step in Ashlar. Usage: particle_benchmark N PER_CELL STEPS BOX
#include <ashlar/ashlar.hpp>

#include "particle_problem.hpp"

using namespace ashlar;
using namespace benchmark::particles;

namespace {

void set_up(ParticleContainer& particles, MultiFab& force, const Geometry& geom, const Problem problem) {
  FabArray<int> counts(force.layout(), 1, 0);
  counts.set(problem.per_cell);
  particles.add(
      counts, KOKKOS_LAMBDA(const ParticleRef& p, std::int64_t /*n*/) {
        p.move_to({problem.position(p.id(), 0), problem.position(p.id(), 1), problem.position(p.id(), 2)});
        for (int axis = 0; axis < 3; ++axis) p.real(axis) = problem.velocity(p.id(), axis);
        p.real(3) = Problem::weight(p.id());
      });
  ParallelFor(
      force, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& f) {
        for (int axis = 0; axis < 3; ++axis) f(i, j, k, axis) = problem.force(i, j, k, axis);
      });
  force.fill_boundary(geom);
}

void step(ParticleContainer& particles, const MultiFab& force, MultiFab& density) {
  ParallelFor(
      particles, interpolated<3>(force),
      KOKKOS_LAMBDA(const ParticleRef& p, const Kokkos::Array<double, 3>& f) {
        const RealVect x = p.position();
        const RealVect v(p.real(0) + f[0], p.real(1) + f[1], p.real(2) + f[2]);
        for (int axis = 0; axis < 3; ++axis) p.real(axis) = v[axis];
        p.move_to({x[0] + v[0], x[1] + v[1], x[2] + v[2]});
      },
      "push");
  deposit(particles, density, KOKKOS_LAMBDA(const ConstParticleRef& p) { return p.real(3); });
}

// On a GPU, what the pool has taken from the device, which it keeps.
double peak_bytes() {
  return detail::on_gpu() ? static_cast<double>(detail::state().pool->held_bytes()) : peak_resident_bytes();
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, [](Runtime& runtime) {
    const std::vector<std::string>& args = runtime.args();
    if (args.size() != 4) throw InputError("usage: particle_benchmark N PER_CELL STEPS BOX");
    const Problem problem{std::stoi(args[0]), std::stoi(args[1]), std::stoi(args[2])};
    const int box = std::stoi(args[3]);
    const Comm& comm = runtime.comm();
    const double before = peak_bytes();

    const Geometry geom(Box(0, problem.n - 1), {0, 0, 0}, {1, 1, 1}, {true, true, true});
    const Layout layout(
        box > 0 ? BoxArray(geom.domain(), box) : BoxArray::for_ranks(geom.domain(), comm.size()), comm);
    MultiFab force(layout, 3, 1);
    MultiFab density(layout, 1, 0);
    ParticleContainer particles(geom, layout, {.reals = {"vx", "vy", "vz", "weight"}});
    set_up(particles, force, geom, problem);

    step(particles, force, density);
    synchronize();
    comm.barrier();
    Stopwatch watch;
    for (int n = 0; n < problem.steps; ++n) step(particles, force, density);
    synchronize();
    const double seconds = comm.all_reduce(watch.lap(), Max{});

    const double roughness = dot(density, density) / (problem.count() * problem.count());
    const double peak = comm.all_reduce(peak_bytes() - before, Sum{});
    const std::string machine = runtime.describe();
    if (comm.rank() != 0) return;
    std::printf("machine %s\n", machine.c_str());
    report(problem, seconds, roughness, peak);
  });
}
