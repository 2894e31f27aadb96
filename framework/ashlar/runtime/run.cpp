#include "ashlar/runtime/run.hpp"

#include <array>
#include <chrono>
#include <cstdio>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/polling.hpp"
#include "ashlar/runtime/signals.hpp"
#include "ashlar/runtime/state.hpp"

namespace ashlar {
namespace {

struct Outcome {
  int status = 0;
  std::string message;
};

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

void print(const std::string& message) {
  std::fflush(stdout);
  std::fprintf(stderr, "error: %s\n", message.c_str());
}

struct FirstFailure {
  int rank;
  int status;  // 0 if no rank failed
};

// The lowest rank that failed. Such a rank waits only briefly for the rest, which may be stuck in an
// exchange with it.
FirstFailure settle(const Comm& comm, const Outcome& outcome) {
  static constexpr auto patience = std::chrono::seconds(3);
  FirstFailure first{outcome.status != 0 ? comm.rank() : comm.size(), outcome.status};
  MPI_Request request = MPI_REQUEST_NULL;
  detail::check_mpi(MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_2INT, MPI_MINLOC, comm.native(), &request),
                    "MPI_Iallreduce");
  detail::poll_until_done(request, [&](std::chrono::steady_clock::duration waited) {
    if (outcome.status != 0 && waited > patience) detail::abort_job(comm, outcome.status, outcome.message);
  });
  return first;
}

// The job's status, with its error printed once.
int conclude(const Comm& comm, const Outcome& outcome) {
  const auto [rank, status] = settle(comm, outcome);
  if (status == 0) return detail::state().live_fields > 0 ? 1 : 0;
  if (rank == comm.rank()) print(outcome.message);
  if (comm.all_reduce(detail::state().unsafe_to_finalize, std::logical_or())) {
    if (rank == comm.rank()) MPI_Abort(comm.native(), status);
    comm.barrier();
  }
  return status;
}

}  // namespace

int run(int argc, char** argv, const std::function<void(Runtime&)>& body) {
  detail::ignore_file_size_signal();
  int status = 0;
  const Outcome start = attempt([&] {
    Runtime runtime(argc, argv);
    const Comm ending(runtime.comm().native());
    status = conclude(ending, attempt([&] { body(runtime); }));
  });
  if (start.status == 0) return status;
  print(start.message);
  return start.status;
}

void detail::succeed_promptly(const Comm& comm, const std::function<void()>& work) {
  const Outcome outcome = attempt(work);
  const auto [rank, status] = settle(comm, outcome);
  if (status == 0) return;
  const std::string message = broadcast(comm, outcome.message, rank);
  if (status == 2) throw InputError(message);
  throw Error(message);
}

void detail::require_same_on_all_ranks(const Comm& comm, std::uint64_t value, const char* what) {
  // Each bit must be set on all ranks or clear on all.
  using Bits = std::array<std::uint64_t, 2>;
  const auto [set, clear] = comm.all_reduce(
      Bits{value, ~value}, [](const Bits& a, const Bits& b) { return Bits{a[0] | b[0], a[1] | b[1]}; });
  require((set & clear) == 0, "the ranks differ in ", what, ", which must be the same on all");
}

}  // namespace ashlar
