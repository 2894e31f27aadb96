#!/usr/bin/env bash
# usage: tidy.sh [FILE...]
# Runs clang-tidy on the files that $ASHLAR_BUILD compiles, and on the project's headers that they include.
source "$(dirname "$0")/../lib/common.sh"
require python3
require clang-tidy-19
"$root/scripts/setup/packages.sh" libomp-19-dev

(($#)) || set -- "$root"/{framework,apps,tests,docs}
python3 "$root/scripts/check/each_source.py" "$@" -- clang-tidy-19 --quiet "--config-file=$root/.clang-tidy" -p "$ASHLAR_BUILD" '{file}'
