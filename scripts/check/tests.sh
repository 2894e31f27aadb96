#!/usr/bin/env bash
# usage: tests.sh [CTEST_OPTION...]
# Builds the configured $ASHLAR_BUILD and runs its tests, two at a time, since most use one core.
source "$(dirname "$0")/../lib/common.sh"

[[ -f $ASHLAR_BUILD/CTestTestfile.cmake ]] || die "$ASHLAR_BUILD has no tests yet; run scripts/test.sh"
cmake --build "$ASHLAR_BUILD" -j "$ASHLAR_JOBS"
ctest --test-dir "$ASHLAR_BUILD" -j 2 --output-on-failure --no-tests=error --timeout 600 "$@"
