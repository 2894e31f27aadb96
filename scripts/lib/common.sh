# shellcheck shell=bash
# Paths and messages that every script shares. Messages go to stderr: stdout belongs to the program.
set -euo pipefail
# macOS has bash 3.2, and before 4.4 an empty array counts as unset.
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || set +u

root=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd)

absolute() { if [[ $1 == /* ]]; then echo "$1"; else echo "$PWD/$1"; fi; }
ASHLAR_DEPS=$(absolute "${ASHLAR_DEPS:-$HOME/.local/share/ashlar/deps}")
ASHLAR_BUILD=$(absolute "${ASHLAR_BUILD:-$root/build}")
cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
ASHLAR_JOBS=${ASHLAR_JOBS:-$cores}
export ASHLAR_DEPS ASHLAR_BUILD ASHLAR_JOBS

say() { printf 'ashlar: %s\n' "$*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# Sets $scratch to a new folder inside the given one, removed when the script ends.
make_scratch() {
  mkdir -p "$1"
  scratch=$(mktemp -d "$1/.scratch.XXXXXX")
  trap 'rm -rf "$scratch"' EXIT
}

# Has CMake search $ASHLAR_DEPS last, and prefer Ninja.
use_cmake_defaults() {
  export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$ASHLAR_DEPS
  if have ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
}

# Prints an entry of the build's CMake cache.
cached() { sed -n "s/^$1:[A-Z]*=//p" "$ASHLAR_BUILD/CMakeCache.txt"; }

# require PROGRAM [PACKAGE]: installs the Debian package, by default of the same name, if the program is absent.
require() { have "$1" || "$root/scripts/setup/packages.sh" "${2:-$1}"; }
