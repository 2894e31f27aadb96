#!/usr/bin/env bash
# usage: configure.sh [CMAKE_OPTION...]
# Configures $ASHLAR_BUILD. Installs something only if CMake fails without it.
source "$(dirname "$0")/../lib/common.sh"

tools=()
have cmake || tools+=(cmake)
[[ -n ${CXX:-} ]] || have c++ || tools+=(g++)
have ninja || have make || tools+=(ninja-build)
"$root/scripts/setup/packages.sh" "${tools[@]}"

export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$ASHLAR_DEPS
if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi

mkdir -p "$ASHLAR_BUILD"
log=$ASHLAR_BUILD/configure.log
configure() { cmake -S "$root" -B "$ASHLAR_BUILD" "$@" >"$log" 2>&1; }
configure "$@" && exit

tests=$(cached ASHLAR_TESTS 2>/dev/null || true)
"$root/scripts/setup/libraries.sh" "-DASHLAR_TESTS=$tests" || die "CMake's own report is in $log"
# The failed search may have cached a serial HDF5, or half an MPI.
configure -U 'HDF5_C_*' -U 'MPI_CXX_*' -U 'MPIEXEC_EXECUTABLE' "$@" || {
  cat "$log" >&2
  die "CMake failed; see docs/building.md"
}
