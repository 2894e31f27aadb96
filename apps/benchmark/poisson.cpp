// Times multigrid on the benchmark's Poisson problem. scripts/benchmark.sh runs it.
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

// The residual and the error. Beside an edge, the residual is by the solver's own `product`.
struct Deviations {
  Problem problem;
  KOKKOS_FUNCTION std::tuple<double, double> operator()(int i, int j, int k, const Array4<const double>& u,
                                                        const Array4<const double>& product) const {
    if (!problem.is_clear(i, j, k, 0)) return {0.0, 0.0};
    const double residual =
        problem.is_clear(i, j, k, 1) ? problem.residual(u, i, j, k) : problem.f(i, j, k) - product(i, j, k);
    return {Kokkos::fabs(residual), Kokkos::fabs(u(i, j, k) - problem.exact(i, j, k))};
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

AmrMesh make_mesh(const Problem& problem, int box, const Comm& comm) {
  const Geometry geom(Box(0, problem.n - 1), {0, 0, 0}, {1, 1, 1}, {false, false, false});
  AmrOptions options{.max_level = problem.levels - 1};
  if (box > 0) options.max_grid_size = box;
  AmrMesh mesh(
      geom, {box > 0 ? BoxArray(geom.domain(), box) : BoxArray::for_ranks(geom.domain(), comm.size()), comm},
      options);
  for (int level = 1; level < problem.levels; ++level)
    mesh.set_cells(level, BoxArray({shift(geom.domain(), problem.on(level).first())}));
  return mesh;
}

Outcome solve(const Problem& problem, const AmrMesh& mesh) {
  std::vector<MultiFab> phi;
  std::vector<MultiFab> f;
  for (int level = 0; level < problem.levels; ++level) {
    phi.emplace_back(mesh.layout(level), 1, 1);
    ParallelFor(f.emplace_back(mesh.layout(level), 1, 0), SetSource{problem.on(level)});
  }
  Stopwatch watch;
  const auto lap = [&] {
    synchronize();
    mesh.layout(0).comm().barrier();
    return watch.lap();
  };
  lap();
  CompositeMultigrid solver(mesh, Walls(mesh.geometry(0)).set(Wall::dirichlet(0)));
  Outcome outcome{.set_up_seconds = lap()};
  outcome.iterations = solver.solve(phi, f, {.tolerance = tolerance}).iterations;
  outcome.solve_seconds = lap();

  const double greatest_f = norm_inf(f[0]);
  solver.apply(f, phi);
  for (int level = 0; level < problem.levels; ++level) {
    phi[level].fill_boundary(mesh.geometry(level));
    const auto [residual, error] =
        ParallelReduce(std::tie(std::as_const(phi[level]), std::as_const(f[level])), ReduceOps<Max, Max>{},
                       Deviations{problem.on(level)});
    outcome.residual = Max{}(outcome.residual, residual / greatest_f);
    outcome.error = Max{}(outcome.error, error);
  }
  return outcome;
}

void run_case(Runtime& runtime) {
  const std::vector<std::string>& args = runtime.args();
  if (args.size() != 2 && args.size() != 3)
    throw InputError("usage: poisson_benchmark N BOX [LEVELS], where BOX 0 is one a rank");
  const Problem problem{std::stoi(args[0]), args.size() == 3 ? std::stoi(args[2]) : 1};
  if (problem.levels > 1 && problem.n % 4 != 0)
    throw InputError("with several levels, N must be a multiple of 4");
  const Comm& comm = runtime.comm();
  const auto solve_afresh = [&] { return solve(problem, make_mesh(problem, std::stoi(args[1]), comm)); };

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
