#include "ashlar/runtime/comm.hpp"

#include <array>
#include <cstdio>
#include <map>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/agreements.hpp"
#include "ashlar/runtime/polling.hpp"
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

}  // namespace

struct Comm::Shared {
  MPI_Comm native = MPI_COMM_NULL;
  detail::Agreements agreements;
  std::map<int, MPI_Datatype> types;  // by size
  std::map<MPI_User_function*, MPI_Op> operations;

  Shared() = default;
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;
  ~Shared() {
    if (native == MPI_COMM_NULL || !mpi_is_running()) return;
    for (auto& type : types) MPI_Type_free(&type.second);
    for (auto& operation : operations) MPI_Op_free(&operation.second);
    MPI_Comm_free(&native);
  }
};

Comm::Comm(MPI_Comm parent) : shared_(std::make_shared<Shared>()) {
  detail::require(mpi_is_running(), "Comm: MPI is not running; make a Runtime first");
  detail::require(parent != MPI_COMM_NULL,
                  "Comm: this rank is not in the communicator, which is MPI_COMM_NULL");
  MPI_Comm copy = MPI_COMM_NULL;
  detail::check_mpi(MPI_Comm_dup(parent, &copy), "MPI_Comm_dup");
  shared_->native = copy;
  detail::check_mpi(MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  detail::check_mpi(MPI_Comm_rank(copy, &rank_), "MPI_Comm_rank");
  detail::check_mpi(MPI_Comm_size(copy, &size_), "MPI_Comm_size");
}

MPI_Comm Comm::native() const {
  detail::require(mpi_is_running(), "a Comm was used after the Runtime ended");
  return shared_->native;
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
  MPI_Comm comm = native();
  const auto [type, is_new_type] = shared_->types.try_emplace(bytes, MPI_DATATYPE_NULL);
  if (is_new_type) {
    detail::check_mpi(MPI_Type_contiguous(bytes, MPI_BYTE, &type->second), "MPI_Type_contiguous");
    detail::check_mpi(MPI_Type_commit(&type->second), "MPI_Type_commit");
  }
  const auto [op, is_new_op] = shared_->operations.try_emplace(join, MPI_OP_NULL);
  if (is_new_op) detail::check_mpi(MPI_Op_create(join, /*commute=*/1, &op->second), "MPI_Op_create");
  detail::check_mpi(MPI_Allreduce(MPI_IN_PLACE, value, 1, type->second, op->second, comm), "MPI_Allreduce");
}

namespace detail {

Agreements& Agreements::of(const Comm& comm) { return Access::data(comm)->agreements; }

void check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(cat(call, " failed: ", text.data()));
}

Comm ranks_on_node(const Comm& comm) {
  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(comm.native(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &part),
            "MPI_Comm_split_type");
  Comm node(part);
  check_mpi(MPI_Comm_free(&part), "MPI_Comm_free");
  return node;
}

std::string broadcast(const Comm& comm, std::string text, int root) {
  int length = static_cast<int>(text.size());
  check_mpi(MPI_Bcast(&length, 1, MPI_INT, root, comm.native()), "MPI_Bcast");
  text.resize(length);
  check_mpi(MPI_Bcast(text.data(), length, MPI_CHAR, root, comm.native()), "MPI_Bcast");
  return text;
}

void require_same_on_all_ranks(const Comm& comm, std::uint64_t value, const char* what) {
  // Each bit must be set on all ranks or clear on all.
  using Bits = std::array<std::uint64_t, 2>;
  const auto [set, clear] = comm.all_reduce(
      Bits{value, ~value}, [](const Bits& a, const Bits& b) { return Bits{a[0] | b[0], a[1] | b[1]}; });
  require((set & clear) == 0, "the ranks differ in ", what, ", which must be the same on all");
}

void warn(const Comm& comm, const std::string& line) {
  if (comm.rank() == 0) std::fprintf(stderr, "warning: %s\n", line.c_str());
}

Outcome attempt(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const InputError& error) {
    return {2, error.what()};
  } catch (const std::bad_alloc&) {
    return {1, "out of memory"};
  } catch (const std::exception& error) {
    return {1, error.what()};
  } catch (...) {
    return {1, "something other than a std::exception was thrown"};
  }
}

Outcome first_failure(const Comm& comm, const Outcome& own, Patience patience) {
  if (comm.size() == 1) return own;
  const InPhase waiting(Phase::waiting, "ashlar::all_reduce");
  struct {
    int rank;
    int status;
  } first{own.status != 0 ? comm.rank() : comm.size(), own.status};
  if (patience) {
    MPI_Request request = MPI_REQUEST_NULL;
    check_mpi(MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_2INT, MPI_MINLOC, comm.native(), &request),
              "MPI_Iallreduce");
    poll_until_done(request, [&](std::chrono::steady_clock::duration waited) {
      if (own.status != 0 && waited > *patience) abort_job(comm, own.status, own.message);
    });
  } else {
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_2INT, MPI_MINLOC, comm.native()), "MPI_Allreduce");
  }
  if (first.status == 0) return {};
  return {first.status, broadcast(comm, own.message, first.rank)};
}

void succeed_together(const Comm& comm, const std::function<void()>& work, Patience patience) {
  const auto [status, message] = first_failure(comm, attempt(work), patience);
  if (status == 2) throw InputError(message);
  if (status != 0) throw Error(message);
}

}  // namespace detail
}  // namespace ashlar
