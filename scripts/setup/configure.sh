#!/usr/bin/env bash
# usage: configure.sh [CMAKE_OPTION...]
# Configures $ASHLAR_BUILD. Installs something only if CMake fails without it.
source "$(dirname "$0")/../lib/common.sh"

mkdir -p "$ASHLAR_BUILD"
log=$ASHLAR_BUILD/configure.log
configure() (
  use_cmake_defaults
  cmake -S "$root" -B "$ASHLAR_BUILD" "$@" >"$log" 2>&1
)

# A try with no compiler or build tool would leave a cache that no later try can use.
if { have ninja || have make; } && { [[ -n ${CXX:-} ]] || have c++; } && configure "$@"; then exit; fi

tests=()
for option; do [[ $option != -DASHLAR_TESTS=* ]] || tests=("$option"); done
"$root/scripts/setup/dependencies.sh" "${tests[@]}" || die "see docs/building.md; what CMake said, if it ran, is in $log"

# The failed search may have cached a serial HDF5.
configure -U 'HDF5_C_*' "$@" || {
  cat "$log" >&2
  die "CMake failed; see docs/building.md"
}
