// The same heat, with a Stencil taking the steps.
#include <ashlar/ashlar.hpp>
#include <cmath>

using namespace ashlar;

void simulate(Runtime& runtime) {
  const Geometry geom(Box(0, 15), {0, 0, 0}, {1, 1, 1}, /*periodic=*/{false, true, true});
  MultiFab phi(Layout(BoxArray::for_ranks(geom.domain(), runtime.comm().size()), runtime.comm()), 1, 0);
  phi.set([](double x, double /*y*/, double /*z*/) { return std::sin(M_PI * x); }, geom);

  const double rate = 0.1;
  Stencil</*Radius=*/1> heat(phi, Walls(geom).set(Wall::dirichlet(0)));
  heat.advance(
      100, KOKKOS_LAMBDA(const Stencil<1>::Point& u) {
        return u(0, 0, 0) + rate * (u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) +
                                    u(0, 0, 1) - 6 * u(0, 0, 0));
      });

  const double peak = phi.max();
  if (runtime.comm().rank() == 0) std::printf("the peak is %.17g\n", peak);
}

int main(int argc, char** argv) { return run(argc, argv, simulate); }
