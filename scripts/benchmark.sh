#!/usr/bin/env bash
# usage: benchmark.sh [OPTION...]   (--help lists them)
# Builds and runs the benchmark, and writes a table and a plot. AMREX_PREFIX names an AMReX to compare with.
source "$(dirname "$0")/lib/common.sh"

python=$("$root/scripts/setup/python.sh" matplotlib)
options=(-DASHLAR_TESTS=OFF)
[[ ! -f $ASHLAR_BUILD/CTestTestfile.cmake ]] || options=()
"$root/scripts/setup/configure.sh" "${options[@]}"
cmake --build "$ASHLAR_BUILD" -j "$ASHLAR_JOBS" \
  --target benchmark particle_benchmark poisson_benchmark regrid_benchmark heat3d euler3d >&2

peer=()
prefix=${AMREX_PREFIX:-${CONDA_PREFIX:-}}
if [[ -f $prefix/include/AMReX_Config_3D.H ]]; then
  # AMReX's SIMD option needs a header that its conda package lacks, and these kernels do not use it.
  sed '/define AMREX_USE_SIMD/d' "$prefix/include/AMReX_Config_3D.H" >"$ASHLAR_BUILD/amrex_config.h"
  build_peer() {
    "$(cached CMAKE_CXX_COMPILER)" -std=c++20 -O3 -march=native -fopenmp -DNDEBUG -DAMREX_SPACEDIM=3 \
      -include "$ASHLAR_BUILD/amrex_config.h" -isystem "$prefix/include" "$root/apps/benchmark/$1.cpp" \
      -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" -lamrex_3d -o "$ASHLAR_BUILD/bin/$2" "${@:3}"
  }
  build_peer amrex_peer amrex_peer
  build_peer amrex_particles amrex_particles
  build_peer amrex_poisson amrex_poisson
  # On some CPUs MLMG's smoother is twice as fast without AVX-512, so both builds run.
  rm -f "$ASHLAR_BUILD/bin/amrex_poisson_avx2"
  if grep -qsw avx512f /proc/cpuinfo; then build_peer amrex_poisson amrex_poisson_avx2 -march=x86-64-v3; fi
  peer=(--amrex)
elif [[ -n ${AMREX_PREFIX:-} ]]; then
  die "AMREX_PREFIX=$AMREX_PREFIX: there is no include/AMReX_Config_3D.H in it"
fi
exec "$python" -B "$root/scripts/benchmark.py" --bin "$ASHLAR_BUILD/bin" --out "$ASHLAR_BUILD/benchmark" "${peer[@]}" "$@"
