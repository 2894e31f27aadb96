#include "ashlar/runtime/comm.hpp"

#include <array>
#include <cstdint>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar {
namespace {

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

void free_comm(MPI_Comm* comm) {
  const std::unique_ptr<MPI_Comm> owned(comm);
  if (mpi_is_running()) MPI_Comm_free(comm);
}

}  // namespace

Comm::Comm(MPI_Comm parent) {
  detail::require(mpi_is_running(), "Comm: MPI is not running; make a Runtime first");
  detail::require(parent != MPI_COMM_NULL,
                  "Comm: this rank is not in the communicator, which is MPI_COMM_NULL");
  MPI_Comm copy = MPI_COMM_NULL;
  detail::check_mpi(MPI_Comm_dup(parent, &copy), "MPI_Comm_dup");
  handle_ = {new MPI_Comm(copy), free_comm};
  detail::check_mpi(MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  detail::check_mpi(MPI_Comm_rank(copy, &rank_), "MPI_Comm_rank");
  detail::check_mpi(MPI_Comm_size(copy, &size_), "MPI_Comm_size");
}

MPI_Comm Comm::native() const {
  detail::require(mpi_is_running(), "a Comm was used after the Runtime ended");
  return *handle_;
}

void Comm::barrier() const {
  const detail::InPhase waiting(detail::Phase::waiting, "ashlar::barrier");
  detail::check_mpi(MPI_Barrier(native()), "MPI_Barrier");
}

Comm Comm::split(int group) const {
  detail::require(group >= 0, "Comm::split: the group must not be negative, and is ", group);
  MPI_Comm part = MPI_COMM_NULL;
  detail::check_mpi(MPI_Comm_split(native(), group, rank_, &part), "MPI_Comm_split");
  Comm result(part);
  detail::check_mpi(MPI_Comm_free(&part), "MPI_Comm_free");
  return result;
}

void Comm::reduce_bytes(void* value, int bytes, MPI_User_function* join) const {
  if (size_ == 1) return;
  const detail::InPhase waiting(detail::Phase::waiting, "ashlar::all_reduce");
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Op op = MPI_OP_NULL;
  detail::check_mpi(MPI_Type_contiguous(bytes, MPI_BYTE, &type), "MPI_Type_contiguous");
  detail::check_mpi(MPI_Type_commit(&type), "MPI_Type_commit");
  detail::check_mpi(MPI_Op_create(join, /*commute=*/1, &op), "MPI_Op_create");
  detail::check_mpi(MPI_Allreduce(MPI_IN_PLACE, value, 1, type, op, native()), "MPI_Allreduce");
  detail::check_mpi(MPI_Op_free(&op), "MPI_Op_free");
  detail::check_mpi(MPI_Type_free(&type), "MPI_Type_free");
}

namespace detail {

void check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(cat(call, " failed: ", text.data()));
}

std::string broadcast(const Comm& comm, std::string text, int root) {
  int length = static_cast<int>(text.size());
  check_mpi(MPI_Bcast(&length, 1, MPI_INT, root, comm.native()), "MPI_Bcast");
  text.resize(length);
  check_mpi(MPI_Bcast(text.data(), length, MPI_CHAR, root, comm.native()), "MPI_Bcast");
  return text;
}

void succeed_together(const Comm& comm, const std::function<void()>& work) {
  std::string failure;  // a letter for the kind of error, then its message
  try {
    work();
  } catch (const InputError& error) {
    failure = cat('I', error.what());
  } catch (const std::exception& error) {
    failure = cat('E', error.what());
  }
  const int first = comm.all_reduce(failure.empty() ? comm.size() : comm.rank(),
                                    [](int a, int b) { return a < b ? a : b; });
  if (first == comm.size()) return;
  failure = broadcast(comm, failure, first);
  if (failure[0] == 'I') throw InputError(failure.substr(1));
  throw Error(failure.substr(1));
}

}  // namespace detail
}  // namespace ashlar
