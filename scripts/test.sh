#!/usr/bin/env bash
# usage: test.sh [--full]
# Installs what is missing, builds and runs the tests. --full adds the slow tests, ParaView and every stage in check/.
source "$(dirname "$0")/lib/common.sh"

modules=(numpy h5py yt matplotlib PIL)
case "$*" in
  "") full=OFF fast_compile=ON selection=(--label-exclude slow) ;;
  --full) full=ON fast_compile=OFF selection=() modules+=(paraview) ;;
  -h | --help) echo "usage: $0 [--full]"; exit ;;
  *) say "usage: $0 [--full]"; exit 2 ;;
esac

# This comes first because it installs nothing on a system that it cannot set up.
[[ -f $ASHLAR_BUILD/CTestTestfile.cmake ]] || "$root/scripts/setup/dependencies.sh" -DASHLAR_TESTS=ON
[[ $full == OFF ]] || { require ccache; require git; require ip iproute2; require mount; }
python=$("$root/scripts/setup/python.sh" "${modules[@]}")
"$root/scripts/setup/configure.sh" -DASHLAR_TESTS=ON "-DASHLAR_PYTHON=$python" "-DASHLAR_TEST_PARAVIEW=$full" \
  "-DASHLAR_TEST_FAST_COMPILE=$fast_compile"

# Every stage runs, so that one run reports every failure.
summary=() status=0
stage() {
  local start=$SECONDS result=passed
  say "stage: $*"
  "$root/scripts/check/$1.sh" "${@:2}" || result=FAILED status=1
  summary+=("$(printf '%-10s %s %5d s' "$*" "$result" $((SECONDS - start)))")
}

stage tests "${selection[@]}"
if [[ $full == ON ]]; then
  for name in format shell python layers captures tidy sanitize; do stage "$name"; done
  stage gpu cuda
  stage gpu hip
fi
printf '%s\n' "${summary[@]}"
exit "$status"
