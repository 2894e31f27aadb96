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

// Beside an edge, the residual is the solver's own.
void add_deviations(Outcome& outcome, const Problem& problem, const amrex::MultiFab& phi,
                    const amrex::MultiFab& own_residual) {
  for (amrex::MFIter mfi(phi); mfi.isValid(); ++mfi) {
    const auto u = phi.const_array(mfi);
    const auto own = own_residual.const_array(mfi);
    amrex::LoopOnCpu(mfi.validbox(), [&](int i, int j, int k) {
      if (!problem.is_clear(i, j, k, 0)) return;
      const double residual = problem.is_clear(i, j, k, 1) ? problem.residual(u, i, j, k) : own(i, j, k);
      outcome.residual = std::max(outcome.residual, std::abs(residual));
      outcome.error = std::max(outcome.error, std::abs(u(i, j, k) - problem.exact(i, j, k)));
    });
  }
}

Outcome solve(const Problem& problem, const Settings& settings) {
  amrex::Vector<amrex::Geometry> geoms;
  amrex::Vector<amrex::BoxArray> boxes;
  amrex::Vector<amrex::DistributionMapping> owners;
  amrex::Vector<amrex::MultiFab> phi;
  amrex::Vector<amrex::MultiFab> minus_f;
  for (int level = 0; level < problem.levels; ++level) {
    const Problem own = problem.on(level);
    const amrex::Box domain(amrex::IntVect(0), amrex::IntVect((problem.n << level) - 1));
    geoms.push_back({domain, amrex::RealBox({0, 0, 0}, {1, 1, 1}), 0, {0, 0, 0}});
    boxes.emplace_back(amrex::Box(amrex::IntVect(own.first()), amrex::IntVect(own.first() + problem.n - 1)));
    if (settings.box > 0) boxes[level].maxSize(settings.box);
    owners.emplace_back(boxes[level]);
    phi.emplace_back(boxes[level], owners[level], 1, 1).setVal(0);
    minus_f.emplace_back(boxes[level], owners[level], 1, 0);
#pragma omp parallel
    for (amrex::MFIter mfi(minus_f[level], true); mfi.isValid(); ++mfi) {
      const auto g = minus_f[level].array(mfi);
      amrex::ParallelFor(mfi.tilebox(), [=](int i, int j, int k) { g(i, j, k) = -own.f(i, j, k); });
    }
  }

  Stopwatch watch;
  amrex::MLPoisson laplacian(geoms, boxes, owners);
  constexpr auto wall = amrex::LinOpBCType::Dirichlet;
  laplacian.setMaxOrder(2);
  laplacian.setDomainBC({wall, wall, wall}, {wall, wall, wall});
  for (int level = 0; level < problem.levels; ++level) laplacian.setLevelBC(level, nullptr);
  amrex::MLMG solver(laplacian);
  solver.setVerbose(0);
  solver.setPreSmooth(settings.sweeps);
  solver.setPostSmooth(settings.sweeps);
  solver.setMaxFmgIter(settings.full_cycles);
  Outcome outcome{.set_up_seconds = watch.lap()};
  solver.solve(GetVecOfPtrs(phi), GetVecOfConstPtrs(minus_f), 1e-10, 0);
  outcome.solve_seconds = watch.lap();
  outcome.iterations = solver.getNumIters();
  outcome.peak_bytes = peak_resident_bytes();

  amrex::Vector<amrex::MultiFab> residual;
  for (int level = 0; level < problem.levels; ++level)
    residual.emplace_back(boxes[level], owners[level], 1, 0);
  solver.compResidual(GetVecOfPtrs(residual), GetVecOfPtrs(phi), GetVecOfConstPtrs(minus_f));
  for (int level = 0; level < problem.levels; ++level) {
    phi[level].FillBoundary();
    add_deviations(outcome, problem.on(level), phi[level], residual[level]);
  }
  outcome.residual /= minus_f[0].norminf();
  return outcome;
}

}  // namespace
}  // namespace benchmark::poisson

int main(int argc, char** argv) {
  using namespace benchmark::poisson;
  if (argc != 6) {
    std::fputs("usage: amrex_poisson N BOX SWEEPS FULL_CYCLES LEVELS\n", stderr);
    return 2;
  }
  const Problem problem{std::stoi(argv[1]), std::stoi(argv[5])};
  const Settings settings{std::stoi(argv[2]), std::stoi(argv[3]), std::stoi(argv[4])};
  amrex::Initialize(argc, argv, /*build_parm_parse=*/false);
  // The first solve measures memory, and the second time.
  const double resident = peak_resident_bytes();
  const double peak = solve(problem, settings).peak_bytes - resident;
  Outcome outcome = solve(problem, settings);
  outcome.peak_bytes = peak;
  report(problem, outcome);
  amrex::Finalize();
}
