// Times Multigrid on the benchmark's Poisson problem. scripts/benchmark.sh runs it.
#include <ashlar/ashlar.hpp>

#include "poisson_problem.hpp"

using namespace ashlar;

namespace benchmark::poisson {

// The solvers are compared by their greatest residual. Multigrid's tolerance is on the 2-norm, so it gets a
// tighter one.
constexpr double tolerance = 1e-11;

struct SetSource {
  Problem problem;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& f) const {
    f(i, j, k) = problem.f(i, j, k);
  }
};

struct Deviation {
  Problem problem;
  bool of_residual;
  KOKKOS_FUNCTION double operator()(int i, int j, int k, const Array4<const double>& u) const {
    return Kokkos::fabs(of_residual ? problem.residual(u, i, j, k) : u(i, j, k) - problem.exact(i, j, k));
  }
};

// A GPU's memory is not resident, so Kokkos's allocations are counted too.
double bytes_held = 0;
double most_bytes_held = 0;

void count_allocations() {
  using Kokkos::Tools::SpaceHandle;
  Kokkos::Tools::Experimental::set_allocate_data_callback(
      [](SpaceHandle, const char*, const void*, std::uint64_t bytes) {
        bytes_held += static_cast<double>(bytes);
        most_bytes_held = std::max(most_bytes_held, bytes_held);
      });
  Kokkos::Tools::Experimental::set_deallocate_data_callback(
      [](SpaceHandle, const char*, const void*, std::uint64_t bytes) {
        bytes_held -= static_cast<double>(bytes);
      });
}

Outcome solve(const Problem& problem, const Layout& layout, const Geometry& geom) {
  MultiFab phi(layout, 1, 1);
  MultiFab f(layout, 1, 0);
  ParallelFor(f, SetSource{problem});
  Stopwatch watch;
  const auto lap = [&] {
    synchronize();
    layout.comm().barrier();
    return watch.lap();
  };
  lap();
  Multigrid solver(layout, Walls(geom).set(Wall::dirichlet(0)));
  Outcome outcome{.set_up_seconds = lap()};
  outcome.iterations = solver.solve(phi, f, {.tolerance = tolerance}).iterations;
  outcome.solve_seconds = lap();

  phi.fill_boundary(geom);
  outcome.residual = ParallelReduce(phi, Max{}, Deviation{problem, true}) / norm_inf(f);
  outcome.error = ParallelReduce(phi, Max{}, Deviation{problem, false});
  return outcome;
}

void run_case(Runtime& runtime) {
  if (runtime.args().size() != 2)
    throw InputError("usage: poisson_benchmark N BOX, where BOX 0 is one a rank");
  const Problem problem{std::stoi(runtime.args()[0])};
  const int box = std::stoi(runtime.args()[1]);
  const Comm& comm = runtime.comm();
  const Geometry geom(Box(0, problem.n - 1), {0, 0, 0}, {1, 1, 1}, {false, false, false});
  const auto solve_afresh = [&] {
    return solve(
        problem,
        {box > 0 ? BoxArray(geom.domain(), box) : BoxArray::for_ranks(geom.domain(), comm.size()), comm},
        geom);
  };

  // The first solve measures memory, and the second time.
  const double resident = peak_resident_bytes();
  const auto tools = Kokkos::Tools::Experimental::get_callbacks();
  count_allocations();
  solve_afresh();
  Kokkos::Tools::Experimental::set_callbacks(tools);
  const double peak = comm.all_reduce(std::max(most_bytes_held, peak_resident_bytes() - resident), Sum{});
  Outcome outcome = solve_afresh();
  outcome.peak_bytes = peak;
  if (comm.rank() != 0) return;
  std::printf("machine %s\n", runtime.describe().c_str());
  report(problem, outcome);
}

}  // namespace benchmark::poisson

int main(int argc, char** argv) { return run(argc, argv, benchmark::poisson::run_case); }
