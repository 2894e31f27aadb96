#!/usr/bin/env bash
# usage: gpu.sh cuda|hip [FILE...]
# Compiles the framework and the apps for a GPU, on a machine without one. Nothing is linked.
source "$(dirname "$0")/../lib/common.sh"
back_end=${1:-}
[[ $back_end == cuda || $back_end == hip ]] || { say "usage: $0 cuda|hip [FILE...]"; exit 2; }
shift
require python3

if [[ $back_end == cuda ]]; then
  nvcc=$("$root/scripts/setup/nvcc.sh")
  # The host's half is checked and not made into code, which saves time. That leaves ccache nothing to keep.
  compile=("$nvcc" -ccbin "$(command -v g++)" -x cu -arch=sm_90 --extended-lambda --expt-relaxed-constexpr
           --fmad=false --Werror cross-execution-space-call -Xcompiler '-fopenmp,-fsyntax-only' -c)
else
  require ccache
  "$root/scripts/setup/packages.sh" clang-19 libomp-19-dev
  "$root/scripts/setup/hip_headers.sh"
  compile=(ccache clang++-19 -x hip --offload-arch=gfx90a --cuda-device-only --no-gpu-bundle-output -nogpulib
           "--rocm-path=$ASHLAR_DEPS/hip-headers" -ffp-contract=off -fopenmp -S)
fi

headers=$ASHLAR_BUILD/check/kokkos-$back_end
"$root/scripts/setup/kokkos_gpu_headers.sh" "$back_end" "$headers"

if (($# == 0)); then
  set -- "$root"/{framework,apps,tests/package,tests/release}
  [[ $back_end != cuda ]] || "$root/scripts/check/captures.sh" "${compile[@]}" -isystem "$headers" -o '{out}'
fi
python3 "$root/scripts/check/each_source.py" "$@" -- \
  "${compile[@]}" -std=c++20 -isystem "$headers" '{flags}' '{file}' -o '{out}'
