#!/usr/bin/env bash
# usage: captures.sh [COMPILER ARGUMENT...]
# Checks that a compiler refuses each faulty kernel with its message, and accepts its twin. By default, g++ and clang.
source "$(dirname "$0")/../lib/common.sh"
require python3

check() {
  python3 "$root/scripts/check/each_source.py" "$root/tests/captures" -- \
    python3 "$root/tests/captures/check.py" "$@" -std=c++20 '{flags}' '{file}'
}

if (($#)); then
  check "$@"
else
  "$root/scripts/setup/packages.sh" clang-19 libomp-19-dev
  check g++ -fopenmp -fsyntax-only
  check clang++-19 -fopenmp -fsyntax-only -ferror-limit=0
fi
