// Joins the ranks' lists.
#pragma once

#include <limits>
#include <vector>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {

/// Every rank's values in turn, on every rank. Collective.
template <class T>
std::vector<T> all_gather(const Comm& comm, const std::vector<T>& own) {
  static_assert(std::is_trivially_copyable_v<T>);
  if (comm.size() == 1) return own;
  const InPhase waiting(Phase::waiting, "ashlar::all_gather");
  const std::uint64_t bytes = own.size() * sizeof(T);
  std::vector<std::uint64_t> sizes(comm.size());
  check_mpi(MPI_Allgather(&bytes, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, comm.native()),
            "MPI_Allgather");
  std::vector<int> counts;
  std::vector<int> starts;
  std::uint64_t total = 0;
  for (const std::uint64_t size : sizes) {
    require(total + size <= std::numeric_limits<int>::max(), "the ranks cannot share a list of over 2 GiB");
    counts.push_back(static_cast<int>(size));
    starts.push_back(static_cast<int>(total));
    total += size;
  }
  std::vector<T> all(total / sizeof(T));
  check_mpi(MPI_Allgatherv(own.data(), static_cast<int>(bytes), MPI_BYTE, all.data(), counts.data(),
                           starts.data(), MPI_BYTE, comm.native()),
            "MPI_Allgatherv");
  return all;
}

}  // namespace ashlar::detail
