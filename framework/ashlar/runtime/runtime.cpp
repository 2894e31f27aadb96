#include "ashlar/runtime/runtime.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "ashlar/core/error.hpp"
#include "ashlar/runtime/backend.hpp"
#include "ashlar/runtime/cores.hpp"
#include "ashlar/runtime/gpu.hpp"
#include "ashlar/runtime/launcher.hpp"
#include "ashlar/runtime/state.hpp"

namespace ashlar {
namespace {

detail::State* live_state = nullptr;
bool has_run = false;

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }
bool threads_are_given() { return is_set("OMP_NUM_THREADS") || is_set("KOKKOS_NUM_THREADS"); }

// Null if Kokkos is running already. Left alone, it picks a GPU by the launcher's local rank, which also
// counts ranks that are not ours.
std::unique_ptr<Kokkos::ScopeGuard> start_kokkos(const detail::CoreSurvey& cores, bool all_ranks) {
  if (Kokkos::is_initialized()) return nullptr;
  detail::require(!Kokkos::is_finalized(), "Runtime: Kokkos has already ended, and cannot start again");
  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);
  if (!threads_are_given()) settings.set_num_threads(cores.fair_threads);
  if (detail::has_gpu && all_ranks && !is_set("KOKKOS_DEVICE_ID") && !is_set("KOKKOS_MAP_DEVICE_ID_BY")) {
    settings.set_device_id(cores.node_rank % std::max(1, Kokkos::num_devices()));
  }
  return std::make_unique<Kokkos::ScopeGuard>(settings);
}

void warn_of_idle_cores(const Comm& comm, const detail::CoreSurvey& cores, int threads) {
  // Someone who asked for no more threads than the binding has cores is getting what they asked for.
  const bool intended = threads_are_given() && threads <= cores.bound_cores;
  const int idle =
      comm.all_reduce(intended ? 0 : cores.idle_cores, [](int a, int b) { return std::max(a, b); });
  if (idle == 0) return;
  detail::warn(comm, detail::cat("the ranks' binding leaves ", idle, " of a node's ", cores.node_cores,
                                 " cores idle; use mpirun --bind-to none, or more ranks"));
}

}  // namespace

namespace detail {

class MpiSession {
 public:
  explicit MpiSession(bool may_start) {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    require(ended == 0, "Runtime: MPI has already ended, and cannot start again");
    if (started != 0) return;
    require(may_start, "Runtime: it was given a communicator, and MPI has not been started");
    int granted = 0;
    check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted), "MPI_Init_thread");
    owned_ = true;
  }
  ~MpiSession() {
    // A rank that is unwinding may be alone, and would wait in MPI_Finalize for ever. If it exits without
    // finalising, the launcher ends the job.
    if (owned_ && std::uncaught_exceptions() == 0) MPI_Finalize();
  }
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;

 private:
  bool owned_ = false;
};

State* state_if_running() noexcept { return live_state; }

State& state() {
  require(live_state != nullptr, has_run ? "the Runtime has ended: a field or kernel must not outlive it"
                                         : "there is no Runtime: make one, or call ashlar::run, first");
  return *live_state;
}

}  // namespace detail

struct Runtime::Parts {
  std::vector<std::string> args;
  detail::MpiSession mpi;
  Comm comm;
  detail::CoreSurvey cores = detail::survey_cores(comm);
  std::unique_ptr<Kokkos::ScopeGuard> kokkos;
  detail::State state;

  explicit Parts(std::optional<MPI_Comm> given)
      : mpi(!given), comm(given.value_or(MPI_COMM_WORLD)), kokkos(start_kokkos(cores, !given)) {
    live_state = &state;
  }
  ~Parts() { live_state = nullptr; }
};

Runtime::Runtime(int argc, char** argv) {
  start(std::nullopt);
  if (argc > 1) parts_->args.assign(argv + 1, argv + argc);
  detail::warn_of_unjoined_tasks(parts_->comm);
  if (!detail::has_gpu) warn_of_idle_cores(parts_->comm, parts_->cores, parts_->state.threads);
}

Runtime::Runtime(MPI_Comm comm) { start(comm); }

void Runtime::start(std::optional<MPI_Comm> comm) {
  detail::require(live_state == nullptr,
                  "Runtime: there is one already; pass it on instead of making another");
  parts_ = std::make_unique<Parts>(comm);
  has_run = true;
  parts_->state.threads = detail::Host().concurrency();
  parts_->state.host_memory.emplace(parts_->comm);
  if (detail::has_gpu) parts_->state.mpi_takes_device_pointers = detail::mpi_takes_device_pointers();
}

Runtime::~Runtime() {
  free_unused_memory();  // A Layout that lives on keeps the pool too.
  if (parts_->state.live_fields > 0 && parts_->comm.rank() == 0) {
    std::fprintf(stderr, "error: a field outlives the Runtime (%d in all); destroy fields before it ends\n",
                 parts_->state.live_fields);
  }
}

const Comm& Runtime::comm() const { return parts_->comm; }

const std::vector<std::string>& Runtime::args() const { return parts_->args; }

Place Runtime::place() const { return parts_->state.place; }

void Runtime::set_place(Place place) {
  detail::State& state = parts_->state;
  if (place == state.place) return;
  detail::require(detail::has_gpu, "set_place: this build's Kokkos has no GPU back end");
  state.sum_scratch = {};
  detail::require(state.pool->used_bytes() == 0 && state.live_fields == 0,
                  "set_place: a rank keeps to one place, so set it before making any field or buffer");
  state.place = place;
  state.pool = std::make_shared<detail::Pool>(place == Place::gpu);
}

std::vector<double> Runtime::share_with_cpus(double cpu_percent) {
  if (!(cpu_percent >= 0 && cpu_percent <= 100)) {
    throw InputError(detail::cat(cpu_percent, " is not a percentage from 0 to 100"));
  }
  if (!detail::has_gpu && cpu_percent != 0 && cpu_percent != 100) {
    throw InputError(detail::cat(cpu_percent, " leaves cells for a GPU, and this build has no GPU back end"));
  }
  const detail::RankMeans mine{parts_->cores.node, detail::gpu_id(), parts_->state.threads};
  std::vector<detail::RankMeans> all(comm().size());
  detail::check_mpi(
      MPI_Allgather(&mine, sizeof(mine), MPI_BYTE, all.data(), sizeof(mine), MPI_BYTE, comm().native()),
      "MPI_Allgather");
  const auto duties = detail::divide_duties(all, detail::has_gpu ? cpu_percent : 100);
  set_place(duties[comm().rank()].place);
  parts_->state.host_memory->part_by(place());
  std::vector<double> weights;
  weights.reserve(duties.size());
  for (const detail::RankDuty& duty : duties) weights.push_back(duty.weight);
  return weights;
}

std::string Runtime::describe() const {
  const std::string ranks = detail::cat(" ranks=", comm().size(), " threads=", parts_->state.threads);
  if (!detail::on_gpu()) return detail::cat("backend=", detail::Host::name(), " device=cpu", ranks);
  return detail::cat("backend=", detail::Gpu::name(), " device=\"", detail::gpu_name(), '"', ranks,
                     parts_->state.mpi_takes_device_pointers ? " messages=direct" : " messages=staged");
}

}  // namespace ashlar
