// The three ways to get a Runtime, and the driver. The first argument picks one.
#include "released_api.hpp"

namespace released {

void ranks(const Comm& world) {
  const Comm comm(world.native());
  int rank = -1;
  int size = -1;
  MPI_Comm_rank(comm.native(), &rank);
  MPI_Comm_size(comm.native(), &size);
  check(comm.rank() == rank && comm.size() == size);
  comm.barrier();
  check(comm.all_reduce(rank + 1, Sum{}) == size * (size + 1) / 2);
  check(comm.all_reduce(rank, Min{}) == 0 && comm.all_reduce(0.5 * rank, Max{}) == 0.5 * (size - 1));
  check(comm.all_reduce(rank == 0, std::logical_or<>()));
  const Comm half = comm.split(rank % 2);
  check(half.rank() == rank / 2 && half.size() == (size + 1 - rank % 2) / 2);
}

void library(Runtime& runtime) {
  const Comm& comm = runtime.comm();
  check(runtime.args() == Names{"library"});
  check(mentions(runtime.describe(), "ranks=" + std::to_string(comm.size())));
  const TimeBreakdown breakdown;
  for (const auto part :
       {ranks, indices_and_meshes, kernels_and_memory, fields_and_walls, solvers, inputs, files}) {
    part(comm);
  }
  const std::string table = breakdown.report(comm);
  check(comm.rank() != 0 || mentions(table, "exchange"));
  if (comm.rank() == 0) std::puts("library: checked");
}

int own_runtime(int argc, char** argv) {
  Runtime runtime(argc, argv);
  runtime.set_place(Place::cpu);
  const std::vector<double> weights = runtime.share_with_cpus(100);
  check(runtime.place() == Place::cpu && runtime.place() != Place::gpu);
  check(std::ssize(weights) == runtime.comm().size() && weights[0] > 0);
  const BoxArray boxes(brick(true).domain(), 2);
  MultiFab field(Layout(boxes, DistributionMapping(boxes, weights), runtime.comm()), 1, 0);
  field.set(2);
  check(field.sum() == 128);
  if (runtime.comm().rank() == 0) std::puts("own_runtime: checked");
  return 0;
}

// MPI and Kokkos are the program's, so one Runtime can follow another.
int hosted(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Kokkos::initialize(argc, argv);
  {
    const Runtime runtime(MPI_COMM_WORLD);
    ranks(runtime.comm());
  }
  check(run(argc, argv, [](Runtime&) {}) == 0);
  check(run(argc, argv, [](Runtime&) { throw Error("a failure, on purpose"); }) == 1);
  check(run(argc, argv, [](Runtime&) { throw InputError("bad input, on purpose"); }) == 2);
  Kokkos::finalize();
  MPI_Finalize();
  std::puts("hosted: checked");
  return 0;
}

}  // namespace released

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "library") return ashlar::run(argc, argv, released::library);
  if (mode == "own_runtime") return released::own_runtime(argc, argv);
  if (mode == "hosted") return released::hosted(argc, argv);
  return released::app(argc, argv);
}
