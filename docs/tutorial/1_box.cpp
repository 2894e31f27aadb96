// A box of indices, and one kernel over it.
#include <ashlar/ashlar.hpp>

using namespace ashlar;

void simulate(Runtime& /*runtime*/) {
  const Box box({-50, -50, -50}, {49, 49, 49});
  const auto inside = ParallelReduce(
      box, Sum{}, KOKKOS_LAMBDA(int i, int j, int k) {
        const double x = i + 0.5, y = j + 0.5, z = k + 0.5;
        return x * x + y * y + z * z < 50 * 50 ? 1 : 0;
      });
  std::printf("pi is about %.4f\n", 6.0 * inside / box.num_points());
}

int main(int argc, char** argv) { return run(argc, argv, simulate); }
