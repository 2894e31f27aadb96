// The lifetime of MPI and Kokkos.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ashlar/runtime/comm.hpp"
#include "ashlar/runtime/place.hpp"

namespace ashlar {

/// Starts MPI, then Kokkos, and ends them in reverse. Either one that is already running is adopted and left
/// running. There is one Runtime at a time, and it must outlive every field: a library takes the
/// application's, and never makes its own.
///
/// Unless OMP_NUM_THREADS says otherwise, the ranks of a node divide its cores. They take its GPUs in turn.
class Runtime {
 public:
  Runtime(int argc, char** argv);

  /// For a program that has started MPI: Ashlar then involves no rank outside `comm`. It knows nothing of
  /// those ranks either, so where they share its nodes, set OMP_NUM_THREADS or start Kokkos yourself.
  explicit Runtime(MPI_Comm comm);

  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// All of the Runtime's ranks.
  const Comm& comm() const;

  /// The command line, without the program's name.
  const std::vector<std::string>& args() const;

  /// Where this rank's kernels run. It starts as the GPU if the build has one.
  Place place() const;

  /// An Error for a GPU that the build lacks, or for a change while any field, layout in use or buffer
  /// exists.
  void set_place(Place place);

  /// Sets every rank's place: one rank for each GPU uses it, and a node's other ranks take `cpu_percent` of
  /// its cells on their cores. At 100 all are on the CPU. Returns each rank's weight, for a
  /// DistributionMapping. Collective. An InputError if the ranks cannot do that.
  std::vector<double> share_with_cpus(double cpu_percent);

  /// The back end, device, ranks and threads, in one line.
  std::string describe() const;

 private:
  struct Parts;
  void start(std::optional<MPI_Comm> comm);

  std::unique_ptr<Parts> parts_;
};

}  // namespace ashlar
