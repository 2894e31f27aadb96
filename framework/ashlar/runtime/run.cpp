#include "ashlar/runtime/run.hpp"

#include <array>
#include <chrono>
#include <cstdio>
#include <thread>

#include "ashlar/core/error.hpp"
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

// The status of the lowest rank that failed. Such a rank waits only briefly for the rest, which may be
// stuck in an exchange with it.
int settle(const Comm& comm, const Outcome& outcome) {
  constexpr auto patience = std::chrono::seconds(3);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  std::array<int, 2> first = {outcome.status != 0 ? comm.rank() : comm.size(), outcome.status};
  MPI_Request request = MPI_REQUEST_NULL;
  detail::check_mpi(
      MPI_Iallreduce(MPI_IN_PLACE, first.data(), 1, MPI_2INT, MPI_MINLOC, comm.native(), &request),
      "MPI_Iallreduce");
  for (int arrived = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    detail::check_mpi(MPI_Test(&request, &arrived, MPI_STATUS_IGNORE), "MPI_Test");
    if (arrived != 0) break;
    if (outcome.status != 0 && std::chrono::steady_clock::now() > deadline) {
      print(detail::cat("rank ", comm.rank(), ": ", outcome.message));
      MPI_Abort(comm.native(), outcome.status);
    }
  }
  if (first[0] == comm.rank()) print(outcome.message);
  return first[1];
}

}  // namespace

int run(int argc, char** argv, const std::function<void(Runtime&)>& body) {
  int status = 0;
  const Outcome start = attempt([&] {
    Runtime runtime(argc, argv);
    const Comm ending(runtime.comm().native());
    status = settle(ending, attempt([&] { body(runtime); }));
    if (status == 0 && detail::state().live_fields > 0) status = 1;
  });
  if (start.status == 0) return status;
  print(start.message);
  return start.status;
}

}  // namespace ashlar
