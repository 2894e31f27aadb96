#!/bin/bash
# usage: sbatch gpu.sh APP FILE.yaml [section.key=value ...]
# For nodes of 4 GPUs: a rank a GPU. Every rank sees all four, and the ranks take them in turn.
#SBATCH --job-name=ashlar-gpu
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --threads-per-core=1
#SBATCH --exclusive
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@300
set -eu

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OMP_PROC_BIND=spread OMP_PLACES=cores

# Open MPI needs --mpi=pmix; for another MPI, see `srun --mpi=list`.
# Some versions of srun do not inherit --cpus-per-task. The user's own keys come last, and so win.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --cpu-bind=cores --gpu-bind=none --kill-on-bad-exit=1 \
  "$1" "$2" restart=latest checkpoint.every=10000 "${@:3}"
