// The benchmark's problem in AMReX's tuned form: fields swapped, coefficients hoisted, tiles under OpenMP.
#include <AMReX.H>
#include <AMReX_Geometry.H>
#include <AMReX_MultiFab.H>

#include <array>
#include <memory>

#include "problem.hpp"

namespace benchmark {
namespace {

using Values = amrex::Array4<const double>;
using Step = std::function<void(const amrex::MFIter&, const amrex::Array4<double>& next, const Values& phi)>;

// Ghosts too.
template <class F>
void fill(amrex::MultiFab& field, const F& value) {
#pragma omp parallel
  for (amrex::MFIter mfi(field, amrex::TilingIfNotGPU()); mfi.isValid(); ++mfi) {
    const auto u = field.array(mfi);
    amrex::ParallelFor(mfi.growntilebox(), [=](int i, int j, int k) { u(i, j, k) = value(i, j, k); });
  }
}

Step uniform_step() {
  return [](const amrex::MFIter& mfi, const amrex::Array4<double>& v, const Values& u) {
    amrex::ParallelFor(mfi.tilebox(), [=](int i, int j, int k) {
      const double c = u(i, j, k);
      v(i, j, k) = c + (wx * (u(i - 1, j, k) + u(i + 1, j, k) - 2 * c) +
                        wy * (u(i, j - 1, k) + u(i, j + 1, k) - 2 * c) +
                        wz * (u(i, j, k - 1) + u(i, j, k + 1) - 2 * c));
    });
  };
}

// Three more fields to read, and no division.
Step step_with_faces(const amrex::MultiFab& phi, int n) {
  const auto faces = std::make_shared<std::array<amrex::MultiFab, 3>>();
  for (int axis = 0; axis < 3; ++axis) {
    (*faces)[axis].define(amrex::convert(phi.boxArray(), amrex::IntVect::TheDimensionVector(axis)),
                          phi.DistributionMap(), 1, 0);
    fill((*faces)[axis], [=](int i, int j, int k) { return face_weight(axis, i, j, k, n); });
  }
  return [faces](const amrex::MFIter& mfi, const amrex::Array4<double>& v, const Values& u) {
    const Values x = (*faces)[0].const_array(mfi);
    const Values y = (*faces)[1].const_array(mfi);
    const Values z = (*faces)[2].const_array(mfi);
    amrex::ParallelFor(mfi.tilebox(), [=](int i, int j, int k) {
      const double c = u(i, j, k);
      v(i, j, k) = c + ((x(i, j, k) * (u(i - 1, j, k) - c) + x(i + 1, j, k) * (u(i + 1, j, k) - c)) +
                        (y(i, j, k) * (u(i, j - 1, k) - c) + y(i, j + 1, k) * (u(i, j + 1, k) - c)) +
                        (z(i, j, k) * (u(i, j, k - 1) - c) + z(i, j, k + 1) * (u(i, j, k + 1) - c)));
    });
  };
}

// One more field to read, and one division for each axis.
Step step_with_cells(const amrex::MultiFab& phi, int n) {
  const auto cells = std::make_shared<amrex::MultiFab>(phi.boxArray(), phi.DistributionMap(), 1, 1);
  fill(*cells, [=](int i, int j, int k) { return resistivity(i, j, k, n); });
  return [cells](const amrex::MFIter& mfi, const amrex::Array4<double>& v, const Values& u) {
    const Values r = cells->const_array(mfi);
    amrex::ParallelFor(mfi.tilebox(), [=](int i, int j, int k) {
      const double c = u(i, j, k);
      const auto inflow = [&](int di, int dj, int dk) {
        const double below = r(i, j, k) + r(i - di, j - dj, k - dk);
        const double above = r(i, j, k) + r(i + di, j + dj, k + dk);
        return (above * (u(i - di, j - dj, k - dk) - c) + below * (u(i + di, j + dj, k + dk) - c)) /
               (below * above);
      };
      v(i, j, k) = c + (2 * wx * inflow(1, 0, 0) + 2 * wy * inflow(0, 1, 0) + 2 * wz * inflow(0, 0, 1));
    });
  };
}

void run_case(const Request& request) {
  const amrex::Box domain(amrex::IntVect(0), amrex::IntVect(request.n - 1));
  const amrex::Periodicity period(domain.length());
  amrex::BoxArray boxes(domain);
  boxes.maxSize(request.box > 0 ? request.box : request.n);
  const amrex::DistributionMapping owners(boxes);
  amrex::MultiFab phi(boxes, owners, 1, 1);
  amrex::MultiFab next(boxes, owners, 1, 1);
  fill(phi, initial);
  const Step step = request.name == "amrex_faces"   ? step_with_faces(phi, request.n)
                    : request.name == "amrex_cells" ? step_with_cells(phi, request.n)
                                                    : uniform_step();
  const double rate = median_rate(request, [&] {
    for (int n = 0; n < request.steps; ++n) {
      phi.FillBoundary(period, /*cross=*/true);
#pragma omp parallel
      for (amrex::MFIter mfi(next, amrex::TilingIfNotGPU()); mfi.isValid(); ++mfi)
        step(mfi, next.array(mfi), phi.const_array(mfi));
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
