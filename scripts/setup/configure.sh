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

# The search for what is missing starts from the choices that this build folder already holds.
choices='ASHLAR_TESTS|CMAKE_PREFIX_PATH|(CMAKE|MPI)_CXX_COMPILER|(Kokkos|HDF5|yaml-cpp|muparser|GTest)_(DIR|ROOT)'
mapfile -t options < <(grep -sE "^($choices):" "$ASHLAR_BUILD/CMakeCache.txt" | grep -v 'NOTFOUND$')
"$root/scripts/setup/libraries.sh" "${options[@]/#/-D}" || die "CMake's own report is in $log"

# The failed search may have cached a serial HDF5.
configure -U 'HDF5_C_*' "$@" || {
  cat "$log" >&2
  die "CMake failed; see docs/building.md"
}
