#include "ashlar/runtime/run.hpp"

#include <array>
#include <cstdio>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/signals.hpp"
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

void detail::require_same_on_all_ranks(const Comm& comm, std::uint64_t value, const char* what) {
  // Each bit must be set on all ranks or clear on all.
  using Bits = std::array<std::uint64_t, 2>;
  const auto [set, clear] = comm.all_reduce(
      Bits{value, ~value}, [](const Bits& a, const Bits& b) { return Bits{a[0] | b[0], a[1] | b[1]}; });
  require((set & clear) == 0, "the ranks differ in ", what, ", which must be the same on all");
}

}  // namespace ashlar
