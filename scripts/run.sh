#!/usr/bin/env bash
# usage: run.sh [FILE.yaml] [section.key=value ...]
# Installs what is missing, builds heat3d and runs it under MPI. Files are written to the current folder.
source "$(dirname "$0")/lib/common.sh"

# Up to four ranks that share the cores evenly; heat3d fills each share with threads.
default_ranks() {
  local ranks=4
  if [[ ${OMP_NUM_THREADS:-} =~ ^[1-9][0-9]*$ ]]; then
    ranks=$((cores > OMP_NUM_THREADS ? cores / OMP_NUM_THREADS : 1))
  else
    while ((cores % ranks)); do ranks=$((ranks - 1)); done
  fi
  echo "$ranks"
}

if [[ ! ${ASHLAR_RANKS:-1} =~ ^[1-9][0-9]*$ ]]; then
  say "ASHLAR_RANKS=$ASHLAR_RANKS: expected a whole number, 1 or more"
  exit 2
fi

input=("$root/inputs/heat3d.yaml")
for argument; do
  if [[ -f $argument || ($argument != -* && $argument != *=*) ]]; then input=(); fi
done

# A build that has its tests keeps them. Any other does without, and so without GoogleTest.
options=(-DASHLAR_TESTS=OFF)
[[ ! -f $ASHLAR_BUILD/CTestTestfile.cmake ]] || options=()
"$root/scripts/setup/configure.sh" "${options[@]}"
cmake --build "$ASHLAR_BUILD" --target heat3d -j "$ASHLAR_JOBS" >&2 || die "heat3d did not build"

# One rank drives one GPU, and only the user knows how many of those to take.
if grep -qE 'Enabled Kokkos devices:.*(CUDA|HIP)' "$ASHLAR_BUILD/configure.log"; then
  ranks=${ASHLAR_RANKS:-1}
else
  ranks=${ASHLAR_RANKS:-$(default_ranks)}
fi

# Other MPIs ignore these. Open MPI would refuse root, bind a rank to one core, and not count hardware threads.
: "${OMPI_ALLOW_RUN_AS_ROOT=1}" "${OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1}"
: "${OMPI_MCA_hwloc_base_binding_policy=none}" "${PRTE_MCA_hwloc_default_binding_policy=none}"
: "${OMPI_MCA_rmaps_base_oversubscribe=1}" "${PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe}"
if ((ranks > cores)); then : "${OMPI_MCA_mpi_yield_when_idle=1}"; fi
export "${!OMPI_@}" "${!PRTE_@}"

launcher=$(cached MPIEXEC_EXECUTABLE)
[[ -x $launcher ]] || die "CMake found no mpirun; name one with -DMPIEXEC_EXECUTABLE in $ASHLAR_BUILD"
exec "$launcher" -n "$ranks" "$ASHLAR_BUILD/bin/heat3d" "${input[@]}" "$@"
