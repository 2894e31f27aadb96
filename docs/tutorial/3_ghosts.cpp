// Heat between two cold walls: ghosts, a condition, and one launch for all boxes.
#include <ashlar/ashlar.hpp>
#include <cmath>

using namespace ashlar;

void simulate(Runtime& runtime) {
  const Geometry geom(Box(0, 15), {0, 0, 0}, {1, 1, 1}, /*periodic=*/{false, true, true});
  const Layout layout(BoxArray(geom.domain(), 8), runtime.comm());
  const Walls walls = Walls(geom).set(Wall::dirichlet(0));
  MultiFab phi(layout, 1, /*nghost=*/1);
  MultiFab next(layout, 1, 1);
  phi.set([](double x, double /*y*/, double /*z*/) { return std::sin(M_PI * x); }, geom);

  const double rate = 0.1;  // dt / dx^2
  for (int step = 0; step < 100; ++step) {
    phi.fill_boundary(walls, /*time=*/0);
    ParallelFor(
        std::tie(next, phi), KOKKOS_LAMBDA(int i, int j, int k, Array4<double> v, Array4<const double> u) {
          v(i, j, k) =
              u(i, j, k) + rate * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                                   u(i, j, k - 1) + u(i, j, k + 1) - 6 * u(i, j, k));
        });
    std::swap(phi, next);
  }

  const double peak = phi.max();
  if (runtime.comm().rank() == 0) std::printf("the peak is %.17g\n", peak);
}

int main(int argc, char** argv) { return run(argc, argv, simulate); }
