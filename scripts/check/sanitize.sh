#!/usr/bin/env bash
# usage: sanitize.sh [CTEST_OPTION...]
# Runs the tests in a checked build under ASan and UBSan, from a build of its own beside $ASHLAR_BUILD.
source "$(dirname "$0")/../lib/common.sh"

ASHLAR_BUILD=${ASHLAR_BUILD%/}-sanitize
python=$("$root/scripts/setup/python.sh" numpy h5py yt matplotlib PIL)
"$root/scripts/setup/configure.sh" --preset sanitize "-DASHLAR_PYTHON=$python"

# MPI and HDF5 keep memory until exit. The tests that can tell their leaks from Ashlar's turn detection on.
export ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1
"$root/scripts/check/tests.sh" --label-exclude 'package|large' "$@"
