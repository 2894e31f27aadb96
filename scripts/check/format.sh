#!/usr/bin/env bash
# usage: format.sh [--fix] [FILE...]
# Checks, or with --fix corrects, the layout of the C++ files.
source "$(dirname "$0")/../lib/common.sh"
require clang-format-19

mode=(--dry-run --Werror)
if [[ ${1:-} == --fix ]]; then mode=(-i); shift; fi
(($#)) || set -- "$root"/{framework,apps,tests,docs}
find "$@" -name '*.[ch]pp' -exec clang-format-19 "${mode[@]}" {} +
