// Ashlar inside a program that owns MPI and Kokkos. Even and odd ranks run two simulations side by side.
#include <ashlar/ashlar.hpp>

using namespace ashlar;

// A library takes the application's Runtime. This one spreads a unit of heat, and returns its peak.
double spread(Runtime& runtime, int steps) {
  const Geometry geom(Box(0, {15, 0, 0}), {0, 0, 0}, {16, 1, 1}, {true, true, true});
  MultiFab phi(Layout(BoxArray(geom.domain(), 4), runtime.comm()), 1, 0);
  phi.set([](double x, double, double) { return x < 1 ? 1.0 : 0.0; }, geom);
  Stencil<1>(phi, Walls(geom))
      .advance(
          steps, KOKKOS_LAMBDA(const Stencil<1>::Point& u) {
            return (u(-1, 0, 0) + 2 * u(0, 0, 0) + u(1, 0, 0)) / 4;
          });
  return phi.max();
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &group);
  {
    Runtime runtime(group);
    const int steps = 2 + rank % 2;
    const double peak = spread(runtime, steps);
    if (runtime.comm().rank() == 0)
      std::printf("%d ranks, %d steps: %g\n", runtime.comm().size(), steps, peak);
  }
  // Both are still running, and are the program's to end.
  MPI_Comm_free(&group);
  Kokkos::finalize();
  MPI_Finalize();
}
