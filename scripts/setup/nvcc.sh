#!/usr/bin/env bash
# Prints the path of nvcc: the one on PATH, or else conda-forge's, installed in $ASHLAR_DEPS/nvcc.
source "$(dirname "$0")/../lib/common.sh"
command -v nvcc && exit

# A conda environment cannot be moved into place, so a mark says that it is whole.
target=$ASHLAR_DEPS/nvcc
if [[ ! -f $target/.complete ]]; then
  have micromamba || die "missing: nvcc. Put the CUDA toolkit's bin folder on PATH, or micromamba to fetch it"
  say "installing conda-forge's nvcc into $target"
  rm -rf "$target"
  micromamba create -q -y -p "$target" --override-channels -c conda-forge cuda-nvcc=13.0 >&2
  touch "$target/.complete"
fi
echo "$target/bin/nvcc"
