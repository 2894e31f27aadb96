// The benchmark's Poisson problem in AMReX's MLMG, with the same stencil at the walls.
#include <AMReX.H>
#include <AMReX_MLMG.H>
#include <AMReX_MLPoisson.H>

#include "poisson_problem.hpp"

// These compile the solver here, for this CPU, in place of the library's build for any CPU.
template class amrex::MLCellLinOpT<amrex::MultiFab>;
template class amrex::MLPoissonT<amrex::MultiFab>;
template class amrex::MLMGT<amrex::MultiFab>;

namespace benchmark::poisson {
namespace {

struct Settings {
  int box;
  int sweeps;       // before the coarse correction, and after it
  int full_cycles;  // that come before the V-cycles
};

Outcome solve(const Problem& problem, const Settings& settings) {
  const amrex::Box domain(amrex::IntVect(0), amrex::IntVect(problem.n - 1));
  const amrex::Geometry geom(domain, amrex::RealBox({0, 0, 0}, {1, 1, 1}), 0, {0, 0, 0});
  amrex::BoxArray boxes(domain);
  if (settings.box > 0) boxes.maxSize(settings.box);
  const amrex::DistributionMapping owners(boxes);
  amrex::MultiFab phi(boxes, owners, 1, 1);
  amrex::MultiFab minus_f(boxes, owners, 1, 0);
  phi.setVal(0);
#pragma omp parallel
  for (amrex::MFIter mfi(minus_f, true); mfi.isValid(); ++mfi) {
    const auto g = minus_f.array(mfi);
    amrex::ParallelFor(mfi.tilebox(), [=](int i, int j, int k) { g(i, j, k) = -problem.f(i, j, k); });
  }

  Stopwatch watch;
  amrex::MLPoisson laplacian({geom}, {boxes}, {owners});
  constexpr auto wall = amrex::LinOpBCType::Dirichlet;
  laplacian.setMaxOrder(2);
  laplacian.setDomainBC({wall, wall, wall}, {wall, wall, wall});
  laplacian.setLevelBC(0, nullptr);
  amrex::MLMG solver(laplacian);
  solver.setVerbose(0);
  solver.setPreSmooth(settings.sweeps);
  solver.setPostSmooth(settings.sweeps);
  solver.setMaxFmgIter(settings.full_cycles);
  Outcome outcome{.set_up_seconds = watch.lap()};
  solver.solve({&phi}, {&minus_f}, 1e-10, 0);
  outcome.solve_seconds = watch.lap();
  outcome.iterations = solver.getNumIters();

  phi.FillBoundary();
  for (amrex::MFIter mfi(phi); mfi.isValid(); ++mfi) {
    const auto u = phi.const_array(mfi);
    amrex::LoopOnCpu(mfi.validbox(), [&](int i, int j, int k) {
      outcome.residual = std::max(outcome.residual, std::abs(problem.residual(u, i, j, k)));
      outcome.error = std::max(outcome.error, std::abs(u(i, j, k) - problem.exact(i, j, k)));
    });
  }
  outcome.residual /= minus_f.norminf();
  return outcome;
}

}  // namespace
}  // namespace benchmark::poisson

int main(int argc, char** argv) {
  using namespace benchmark::poisson;
  if (argc != 5) {
    std::fputs("usage: amrex_poisson N BOX SWEEPS FULL_CYCLES\n", stderr);
    return 2;
  }
  const Problem problem{std::stoi(argv[1])};
  const Settings settings{std::stoi(argv[2]), std::stoi(argv[3]), std::stoi(argv[4])};
  amrex::Initialize(argc, argv, /*build_parm_parse=*/false);
  // The first solve measures memory, and the second time.
  const double resident = peak_resident_bytes();
  solve(problem, settings);
  const double peak = peak_resident_bytes() - resident;
  Outcome outcome = solve(problem, settings);
  outcome.peak_bytes = peak;
  report(problem, outcome);
  amrex::Finalize();
}
