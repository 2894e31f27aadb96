#!/usr/bin/env bash
# Unpacks Debian unstable's HIP headers into $ASHLAR_DEPS/hip-headers, whole or not at all.
source "$(dirname "$0")/../lib/common.sh"
target=$ASHLAR_DEPS/hip-headers
[[ ! -d $target ]] || exit 0

say "unpacking the HIP headers into $target"
make_scratch "$ASHLAR_DEPS"
"$root/scripts/setup/unpack.sh" "$scratch/apt" "$scratch" libamdhip64-dev
# Its CMake files name libraries that are not here, and must not be found.
rm -rf "$scratch"/usr/lib/*/cmake
mv -T "$scratch/usr" "$target" || [[ -d $target ]]
