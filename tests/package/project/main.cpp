#include <ashlar/ashlar.hpp>
using namespace ashlar;

void simulate(Runtime& runtime) {
  const Box domain({0, 0, 0}, {63, 63, 63});  // inclusive corners
  const Geometry geom(domain, /*lo=*/{0., 0., 0.}, /*hi=*/{1., 1., 1.}, /*periodic=*/{true, true, true});
  const Layout layout(BoxArray(domain, /*max_grid_size=*/32), runtime.comm());
  MultiFab phi(layout, /*ncomp=*/1, /*nghost=*/1);
  MultiFab next(layout, 1, 1);
  const auto dx = geom.cell_size();
  const double dt = 1e-5;

  for (const MFIter& mfi : phi.mfiter()) {
    const auto u = phi.array(mfi);
    ParallelFor(mfi.validbox(), KOKKOS_LAMBDA(int i, int j, int k) {
      u(i, j, k) = Kokkos::exp(-(i + 0.5) * dx[0]);
    });
  }
  for (int step = 0; step < 100; ++step) {
    phi.fill_boundary(geom);
    for (const MFIter& mfi : phi.mfiter()) {
      const auto u = phi.const_array(mfi);
      const auto v = next.array(mfi);
      ParallelFor(mfi.validbox(), KOKKOS_LAMBDA(int i, int j, int k) {
        v(i, j, k) = u(i, j, k) + dt / (dx[0] * dx[0]) * (u(i - 1, j, k) - 2 * u(i, j, k) + u(i + 1, j, k));
      });
    }
    phi.copy_from(next, /*src_comp=*/0, /*dst_comp=*/0, /*ncomp=*/1);  // std::swap(phi, next) works too
  }
  const double total = phi.sum(/*comp=*/0);  // also min, max; the same value on every rank
  write_plotfile("plt_00100.hdf", phi, {"phi"}, geom, /*time=*/100 * dt, /*step=*/100);
  if (runtime.comm().rank() == 0) std::printf("%.17g\n", total);
}

int main(int argc, char** argv) { return run(argc, argv, simulate); }
