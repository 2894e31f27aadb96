#include "ashlar/runtime/launcher.hpp"

#include <array>
#include <cstdlib>

#include "ashlar/core/text.hpp"

namespace ashlar::detail {
namespace {

struct TaskCount {
  const char* variable;
  const char* remedy;
};

// An mpirun may itself be a task of srun, so the first of these that is set decides. SLURM_NTASKS is not
// among them: a batch script has it too, and what the script starts without srun is alone by design.
constexpr std::array<TaskCount, 3> task_counts{
    {{"OMPI_COMM_WORLD_SIZE", "use the mpirun of the MPI that this program was built with"},
     {"PMI_SIZE", "use srun --mpi=pmix, or the mpirun of the MPI that this program was built with"},
     {"SLURM_STEP_NUM_TASKS", "use srun --mpi=pmix, or for MPICH --mpi=pmi2"}}};

}  // namespace

void warn_of_unjoined_tasks(const Comm& world) {
  if (world.size() > 1) return;
  for (const auto& [variable, remedy] : task_counts) {
    const char* tasks = std::getenv(variable);
    if (tasks == nullptr) continue;
    if (std::strtol(tasks, nullptr, 10) > 1) {
      warn(world, cat("the launcher started ", tasks, " tasks (", variable,
                      "), but MPI made this one a job of one rank. Such jobs each do the whole run, ",
                      "and must not share files. For one job, ", remedy));
    }
    return;
  }
}

}  // namespace ashlar::detail
