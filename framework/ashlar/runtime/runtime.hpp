// The lifetime of MPI and Kokkos.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ashlar/runtime/comm.hpp"

namespace ashlar {

/// Starts MPI, then Kokkos, and ends them in reverse. Either one that is already running is adopted and left
/// running. There is one Runtime at a time, and it must outlive every field.
///
/// Unless OMP_NUM_THREADS says otherwise, the ranks of a node divide its cores. They take its GPUs in turn.
class Runtime {
 public:
  Runtime(int argc, char** argv);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// All ranks.
  const Comm& comm() const;

  /// The command line, without the program's name.
  const std::vector<std::string>& args() const;

  /// The back end, device, ranks and threads, in one line.
  std::string describe() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ashlar
