#!/usr/bin/env bash
# usage: libraries.sh [CMAKE_OPTION...]
# Installs the libraries that CMake does not find; GoogleTest among them with -DASHLAR_TESTS=ON.
source "$(dirname "$0")/../lib/common.sh"

make_scratch "${TMPDIR:-/tmp}"
cmake -S "$root/scripts/setup/probe" -B "$scratch" "$@" >"$scratch/log" 2>&1 || {
  cat "$scratch/log" >&2
  die "CMake cannot search for the libraries"
}

status=0
mapfile -t packages < <(grep -vx kokkos "$scratch/missing.txt")
"$root/scripts/setup/packages.sh" "${packages[@]}" || status=1
if grep -qx kokkos "$scratch/missing.txt" && ! "$root/scripts/setup/kokkos.sh"; then
  die "missing: Kokkos 4.6 or later. Name one from a module or Spack in CMAKE_PREFIX_PATH; see docs/building.md"
fi
exit "$status"
