// Times regrids of a spherical shell that grows, with the move of a field and its first fill of ghosts.
// Usage: regrid_benchmark CELLS...   It prints the blocks, the boxes and the seconds of a regrid on each
// grid.
#include <ashlar/ashlar.hpp>
#include <chrono>

using namespace ashlar;

namespace benchmark::regrids {

// Blocks are as small as can be, so that a million of them fit in memory.
constexpr int block = 2;

void tag_shell(FabArray<int>& tags, const Geometry geom, double radius) {
  ParallelFor(
      tags, KOKKOS_LAMBDA(int i, int j, int k, const Array4<int>& tag) {
        const RealVect x = geom.position({i, j, k});
        tag(i, j, k) =
            Kokkos::fabs(Kokkos::sqrt(x[0] * x[0] + x[1] * x[1] + x[2] * x[2]) - radius) < 0.05 ? 1 : 0;
      });
}

void time_regrids(int cells, const Comm& comm) {
  const Geometry geom(Box(0, cells - 1), {-0.5, -0.5, -0.5}, {0.5, 0.5, 0.5}, {true, true, true});
  const Walls walls(geom);
  AmrMesh mesh(geom, Layout(BoxArray::for_ranks(geom.domain(), comm.size()), comm),
               {.max_level = 1, .block = block, .buffer = 0, .nghost = 1});
  std::vector<MultiFab> field;
  field.emplace_back(mesh.layout(0), 1, 1);
  double least = std::numeric_limits<double>::infinity();
  for (int round = 0; round < 5; ++round) {
    comm.barrier();
    const auto start = std::chrono::steady_clock::now();
    mesh.regrid(0, [&](int /*level*/, FabArray<int>& tags) { tag_shell(tags, geom, 0.35 + 0.002 * round); });
    remake_levels(mesh, field, walls, 0);
    fill_patch(mesh, field, walls, 0);
    synchronize();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (round > 0) least = std::min(least, comm.all_reduce(taken.count(), Max{}));
  }
  const BoxArray& boxes = mesh.layout(1).boxes();
  if (comm.rank() == 0)
    std::printf("%s %d %.3g\n", std::to_string(boxes.num_cells() / IntVect(block).product()).c_str(),
                boxes.size(), least);
}

}  // namespace benchmark::regrids

int main(int argc, char** argv) {
  return run(argc, argv, [](Runtime& runtime) {
    for (const std::string& cells : runtime.args())
      benchmark::regrids::time_regrids(std::stoi(cells), runtime.comm());
  });
}
