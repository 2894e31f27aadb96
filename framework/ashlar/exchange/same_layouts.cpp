#include "ashlar/exchange/same_layouts.hpp"

#include <chrono>
#include <cstdio>

#include "ashlar/check/checks.hpp"
#include "ashlar/core/error.hpp"
#include "ashlar/runtime/agreements.hpp"
#include "ashlar/runtime/polling.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {
namespace {

// A barrier that notices ranks which have skipped it because their layouts are known. This rank has posted
// the receives of all earlier transfers, and the all-reduce that must follow holds back every rank that does
// come. So an unmatched message is from one that has skipped it, however slow any rank is.
void await_ranks_with_new_layouts(const Comm& comm) {
  const InPhase waiting(Phase::waiting, "ashlar::barrier");
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Ibarrier(comm.native(), &request), "MPI_Ibarrier");
  bool warned = false;
  poll_until_done(request, [&](std::chrono::steady_clock::duration waited) {
    int unmatched = 0;
    MPI_Status message{};
    check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, transfer_tag, comm.native(), &unmatched, &message), "MPI_Iprobe");
    if (unmatched != 0) {
      abort_job(comm, 1,
                cat("the ranks differ in a Layout's boxes or owners, which must be the same on all: ",
                    "this rank's is new, and rank ", message.MPI_SOURCE, "'s has been used before"));
    }
    if (warned || waited < std::chrono::minutes(1)) return;
    warned = true;
    std::fprintf(
        stderr,
        "warning: rank %d has waited a minute for the others at a Layout's first transfer; unless one "
        "is just slow, they differ in its boxes or owners, which a checked build would report\n",
        comm.rank());
  });
}

}  // namespace

void require_same_layouts(const Comm& comm, std::uint64_t fingerprint) {
  if (comm.size() == 1) return;
  const auto compare = [&] { require_same_on_all_ranks(comm, fingerprint, "a Layout's boxes or owners"); };
  extra_check(compare);
  Agreements::of(comm).reach(cache_key("layouts", fingerprint), 0, [&] {
    await_ranks_with_new_layouts(comm);
    compare();
  });
}

}  // namespace ashlar::detail
