#include "ashlar/runtime/all_to_all.hpp"

#include <numeric>

#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {

std::vector<int> counts_to_receive(const Comm& comm, const std::vector<int>& to_send) {
  const InPhase waiting(Phase::waiting, "ashlar::all_to_all");
  std::vector<int> counts(comm.size());
  check_mpi(MPI_Alltoall(to_send.data(), 1, MPI_INT, counts.data(), 1, MPI_INT, comm.native()),
            "MPI_Alltoall");
  return counts;
}

void all_to_all(const Comm& comm, std::size_t row_bytes, const void* outgoing,
                const std::vector<int>& to_send, void* incoming, const std::vector<int>& to_receive) {
  const InPhase waiting(Phase::waiting, "ashlar::all_to_all");
  const auto starts_of = [](std::vector<int> counts) {
    std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0);
    return counts;
  };
  // Some MPIs refuse two equal addresses, even with nothing to send.
  char unused = 0;
  MPI_Datatype row = MPI_DATATYPE_NULL;
  check_mpi(MPI_Type_contiguous(static_cast<int>(row_bytes), MPI_BYTE, &row), "MPI_Type_contiguous");
  check_mpi(MPI_Type_commit(&row), "MPI_Type_commit");
  check_mpi(MPI_Alltoallv(outgoing, to_send.data(), starts_of(to_send).data(), row,
                          incoming != nullptr ? incoming : &unused, to_receive.data(),
                          starts_of(to_receive).data(), row, comm.native()),
            "MPI_Alltoallv");
  check_mpi(MPI_Type_free(&row), "MPI_Type_free");
}

}  // namespace ashlar::detail
