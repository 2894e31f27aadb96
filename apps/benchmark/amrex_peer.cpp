// The benchmark's problem in AMReX's tuned form: fields swapped, coefficients hoisted, tiles under OpenMP.
#include <AMReX.H>
#include <AMReX_Geometry.H>
#include <AMReX_MultiFab.H>

#include "problem.hpp"

namespace benchmark {
namespace {

void step(amrex::MultiFab& next, const amrex::MultiFab& phi) {
#pragma omp parallel
  for (amrex::MFIter mfi(next, amrex::TilingIfNotGPU()); mfi.isValid(); ++mfi) {
    const auto u = phi.const_array(mfi);
    const auto v = next.array(mfi);
    amrex::ParallelFor(mfi.tilebox(), [=](int i, int j, int k) {
      const double c = u(i, j, k);
      v(i, j, k) = c + (wx * (u(i - 1, j, k) + u(i + 1, j, k) - 2 * c) +
                        wy * (u(i, j - 1, k) + u(i, j + 1, k) - 2 * c) +
                        wz * (u(i, j, k - 1) + u(i, j, k + 1) - 2 * c));
    });
  }
}

void run_case(const Request& request) {
  const amrex::Box domain(amrex::IntVect(0), amrex::IntVect(request.n - 1));
  const amrex::Periodicity period(domain.length());
  amrex::BoxArray boxes(domain);
  boxes.maxSize(request.box > 0 ? request.box : request.n);
  const amrex::DistributionMapping owners(boxes);
  amrex::MultiFab phi(boxes, owners, 1, 1);
  amrex::MultiFab next(boxes, owners, 1, 1);
#pragma omp parallel
  for (amrex::MFIter mfi(phi, amrex::TilingIfNotGPU()); mfi.isValid(); ++mfi) {
    const auto u = phi.array(mfi);
    amrex::ParallelFor(mfi.tilebox(), [=](int i, int j, int k) { u(i, j, k) = initial(i, j, k); });
  }
  const double rate = median_rate(request, [&] {
    for (int n = 0; n < request.steps; ++n) {
      phi.FillBoundary(period, /*cross=*/true);
      step(next, phi);
      std::swap(phi, next);
    }
  });
  phi.plus(-1.5, 0, 1);
  report(request, rate, amrex::MultiFab::Dot(phi, 0, 1, 0));
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const std::vector<benchmark::Request> requests = benchmark::parse({argv + 1, argv + argc});
  amrex::Initialize(argc, argv, /*build_parm_parse=*/false);
  for (const benchmark::Request& request : requests) benchmark::run_case(request);
  amrex::Finalize();
}
