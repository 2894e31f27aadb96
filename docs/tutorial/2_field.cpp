// A field in boxes, shared among the ranks, and a plotfile of it.
#include <ashlar/ashlar.hpp>

using namespace ashlar;

void simulate(Runtime& runtime) {
  const Geometry geom(Box(0, 31), {0, 0, 0}, {1, 1, 1}, /*periodic=*/{true, true, true});
  const Layout layout(BoxArray(geom.domain(), /*max_grid_size=*/16), runtime.comm());
  MultiFab phi(layout, /*ncomp=*/1, /*nghost=*/0);

  for (const MFIter& mfi : phi.mfiter()) {
    const Array4<double> u = phi.array(mfi);
    ParallelFor(
        mfi.validbox(), KOKKOS_LAMBDA(int i, int j, int k) {
          const RealVect p = geom.position({i, j, k});
          u(i, j, k) = p[0] * p[1] * p[2];
        });
  }

  write_plotfile("product.hdf", phi, {"phi"}, geom, /*time=*/0, /*step=*/0);
  const double mean = phi.sum() / geom.domain().num_points();
  if (runtime.comm().rank() == 0) std::printf("the mean is %.17g\n", mean);
}

int main(int argc, char** argv) { return run(argc, argv, simulate); }
