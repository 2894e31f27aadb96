#include "ashlar/runtime/cores.hpp"

#ifdef __linux__
#include <sched.h>
#endif

#ifdef _OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <thread>

#include "ashlar/runtime/cgroup.hpp"

namespace ashlar::detail {
namespace {

#ifdef __linux__
CoreSet current_affinity() {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  sched_getaffinity(0, sizeof(mask), &mask);
  CoreSet cores;
  for (std::size_t core = 0; core < cores.size(); ++core) cores[core] = CPU_ISSET(core, &mask);
  return cores;
}

// Asked for every core, the kernel grants those that the scheduler or container gave the job.
CoreSet cores_of_job() {
  cpu_set_t before;
  cpu_set_t all;
  if (sched_getaffinity(0, sizeof(before), &before) != 0) return {};
  std::memset(&all, 0xff, sizeof(all));
  sched_setaffinity(0, sizeof(all), &all);
  const CoreSet cores = current_affinity();
  sched_setaffinity(0, sizeof(before), &before);
  return cores;
}
#else
// Other systems do not say how a process is bound, so it is taken to have every core.
CoreSet cores_of_job() { return ~(~CoreSet() << std::max(1U, std::thread::hardware_concurrency())); }
CoreSet current_affinity() { return cores_of_job(); }
#endif

CoreSet cores_of_rank() {
  CoreSet cores = current_affinity();
#ifdef _OPENMP
  // Under OMP_PROC_BIND this thread is already pinned to one place, and the places hold the rank's binding.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) cores[id % cores.size()] = true;
  }
#endif
  return cores;
}

}  // namespace

int rationed_cores(const std::string& root) {
  auto cores = static_cast<double>(CoreSet().size());
  for (const auto& [folder, version] : cgroups_for("cpu", root)) {
    // Without a ration the quota is "max" or -1.
    double quota = 0;
    double period = 0;
    if (version == 1) {
      quota = number_in(folder + "/cpu.cfs_quota_us").value_or(0);
      period = number_in(folder + "/cpu.cfs_period_us").value_or(0);
    } else {
      std::ifstream file(folder + "/cpu.max");
      file.imbue(std::locale::classic());
      file >> quota >> period;
    }
    if (quota > 0 && period > 0) cores = std::min(cores, std::ceil(quota / period));
  }
  return static_cast<int>(cores);
}

int fair_threads(const CoreSet& mine, const std::vector<CoreSet>& node) {
  double share = 0;
  for (std::size_t core = 0; core < mine.size(); ++core) {
    if (!mine[core]) continue;
    const auto sharers =
        std::count_if(node.begin(), node.end(), [&](const CoreSet& set) { return set[core]; });
    share += 1.0 / static_cast<double>(sharers);
  }
  return std::max(1, static_cast<int>(share + 1e-6));
}

CoreSurvey survey_cores(const Comm& comm) {
  const Comm node = ranks_on_node(comm);
  const CoreSet mine = cores_of_rank();
  std::vector<CoreSet> sets(node.size());
  check_mpi(MPI_Allgather(&mine, sizeof(mine), MPI_BYTE, sets.data(), sizeof(mine), MPI_BYTE, node.native()),
            "MPI_Allgather");
  CoreSet used;
  for (const CoreSet& set : sets) used |= set;

  const int ration = rationed_cores();
  CoreSurvey survey;
  survey.node = comm.rank();
  check_mpi(MPI_Bcast(&survey.node, 1, MPI_INT, 0, node.native()), "MPI_Bcast");
  survey.node_rank = node.rank();
  survey.node_cores = std::min(static_cast<int>((cores_of_job() | used).count()), ration);
  survey.fair_threads = std::min(fair_threads(mine, sets), std::max(1, ration / node.size()));
  survey.bound_cores = static_cast<int>(mine.count());
  survey.idle_cores = std::max(0, survey.node_cores - static_cast<int>(used.count()));
  return survey;
}

}  // namespace ashlar::detail
