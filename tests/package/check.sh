#!/usr/bin/env bash
# Run by ctest, which sets the variables. The user's project is told the installed prefix and nothing else.
set -euo pipefail
work=$(mktemp -d "${TMPDIR:-/tmp}/ashlar package.XXXXXX")
trap 'rm -rf "$work"' EXIT
cp -R "$(dirname "$0")/project" "$work"
cd "$work"

# Moving the prefix shows that the package does not depend on where it was installed.
"$CMAKE" --install "$BUILD" --config "$CONFIG" --prefix "$work/installed"
mv installed prefix
env -u CMAKE_PREFIX_PATH "$CMAKE" -S project -B build "-DCMAKE_PREFIX_PATH=$work/prefix"
"$CMAKE" --build build
sum=$("$MPIEXEC" -n 2 build/diffusion | tail -n 1)
[[ -s plt_00100.hdf ]] || { echo "no plotfile was written"; exit 1; }

# Periodic diffusion conserves the initial sum: 64^2 rows of a geometric series in exp(-dx).
LC_ALL=C awk -v sum="$sum" 'BEGIN {
  exact = 64 * 64 * exp(-0.5 / 64) * (1 - exp(-1)) / (1 - exp(-1 / 64))
  printf "sum %s, exact %.17g\n", sum, exact
  exit !(sum ~ /^[0-9.]+$/ && (sum / exact - 1) ^ 2 < 1e-24)
}'
