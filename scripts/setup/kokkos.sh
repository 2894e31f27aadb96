#!/usr/bin/env bash
# usage: kokkos.sh [STATE_OF_UNPACK]
# Unpacks Debian unstable's Kokkos (OpenMP) into $ASHLAR_DEPS/kokkos, where CMake finds it from the prefix
# $ASHLAR_DEPS. The folder appears by one rename, so it is whole or absent.
source "$(dirname "$0")/../lib/common.sh"
target=$ASHLAR_DEPS/kokkos
[[ ! -d $target ]] || exit 0

say "unpacking Kokkos into $target"
make_scratch "$ASHLAR_DEPS"
state=${1:-$scratch/apt}
unpack() { "$root/scripts/setup/unpack.sh" "$state" "$@"; }
depends() { dpkg-deb -f "$state/debs/$1"_*.deb Depends; }

unpack "$scratch" libkokkos-dev
library=$(depends libkokkos-dev | grep -o 'libkokkos[0-9][^ ,]*')
unpack "$scratch" "$library"
prefix=$scratch/usr
config=$(dirname "$prefix"/lib/*/cmake/Kokkos/KokkosConfig.cmake)
libdir=${config%/cmake/Kokkos}

# The package names its headers absolutely, and lists two archives that it does not ship.
# shellcheck disable=SC2016  # CMake expands the variable
sed -i 's|"/usr/include/kokkos"|"${_IMPORT_PREFIX}/include/kokkos"|' "$config/KokkosTargets.cmake"
for archive in "$libdir"/libkokkos{algorithms,simd}.a; do
  [[ -e $archive ]] || echo '!<arch>' >"$archive"
done

# Where the library needs a newer C or C++ runtime than the system's, programs get that runtime's loader.
needs=$(ldd "$libdir/libkokkoscore.so" 2>&1 || true)
if [[ $needs == *"not found"* ]]; then
  unpack "$scratch/runtime" libc6 libstdc++6 libgomp1 libgcc-s1
  mv "$scratch/runtime/usr/lib/${libdir##*/}" "$prefix/runtime"
  loader=$(basename "$prefix"/runtime/ld-linux*)
  cat >>"$config/KokkosConfig.cmake" <<CMAKE

get_filename_component(_runtime "\${CMAKE_CURRENT_LIST_DIR}/../../../../runtime" ABSOLUTE)
set_property(TARGET Kokkos::kokkoscore APPEND PROPERTY INTERFACE_LINK_OPTIONS
  "LINKER:--dynamic-linker=\${_runtime}/$loader,--disable-new-dtags,-rpath,\${_runtime},--allow-shlib-undefined")
unset(_runtime)
CMAKE
fi

# Another run may have finished first.
mv -T "$prefix" "$target" || [[ -d $target ]]
