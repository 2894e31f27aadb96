// Waiting for ranks that may never come, and ending the job without them.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// Completes `request`. Until then it keeps calling `meanwhile` with the time that it has waited.
template <class Meanwhile>
void poll_until_done(MPI_Request& request, const Meanwhile& meanwhile) {
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0;; std::this_thread::sleep_for(std::chrono::microseconds(20))) {
    check_mpi(MPI_Test(&request, &done, MPI_STATUS_IGNORE), "MPI_Test");
    if (done != 0) return;
    meanwhile(std::chrono::steady_clock::now() - start);
  }
}

/// Prints an error that the other ranks cannot be told of, and aborts the job.
inline void abort_job(const Comm& comm, int status, const std::string& message) {
  std::fflush(stdout);
  std::fprintf(stderr, "error: rank %d: %s\n", comm.rank(), message.c_str());
  MPI_Abort(comm.native(), status);
}

}  // namespace ashlar::detail
