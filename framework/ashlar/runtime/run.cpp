#include "ashlar/runtime/run.hpp"

#include <csignal>
#include <cstdio>

#include "ashlar/runtime/state.hpp"

namespace ashlar {
namespace {

using detail::attempt;
using detail::Outcome;

void print(const std::string& message) {
  std::fflush(stdout);
  std::fprintf(stderr, "error: %s\n", message.c_str());
}

// The job's status, with its error printed once.
int conclude(const Comm& comm, const Outcome& outcome) {
  const auto [status, message] = detail::first_failure(comm, outcome, detail::brief_patience);
  if (status == 0) return detail::state().live_fields > 0 ? 1 : 0;
  if (comm.rank() == 0) print(message);
  if (comm.all_reduce(detail::state().unsafe_to_finalize, std::logical_or())) {
    if (comm.rank() == 0) MPI_Abort(comm.native(), status);
    comm.barrier();
  }
  return status;
}

}  // namespace

int run(int argc, char** argv, const std::function<void(Runtime&)>& body) {
  std::signal(SIGXFSZ, SIG_IGN);  // A write beyond the file-size limit then fails with EFBIG.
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

}  // namespace ashlar
