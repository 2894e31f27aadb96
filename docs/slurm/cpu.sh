#!/bin/bash
# usage: sbatch cpu.sh APP FILE.yaml [section.key=value ...]
# For nodes of 128 cores in 8 NUMA domains: a rank a domain, a thread a core.
#SBATCH --job-name=ashlar-cpu
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --cpus-per-task=16
#SBATCH --threads-per-core=1
#SBATCH --exclusive
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@300
set -eu

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OMP_PROC_BIND=spread OMP_PLACES=cores

# Open MPI needs --mpi=pmix; for another MPI, see `srun --mpi=list`.
# Some versions of srun do not inherit --cpus-per-task. The user's own keys come last, and so win.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=cores --kill-on-bad-exit=1 \
  "$1" "$2" restart=latest checkpoint.every=10000 "${@:3}"
