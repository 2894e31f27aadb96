#!/usr/bin/env bash
# usage: kokkos_gpu_headers.sh cuda|hip DESTINATION
# Copies Debian's Kokkos headers and turns a GPU back end on in the copy, which compiles but cannot link.
source "$(dirname "$0")/../lib/common.sh"
"$root/scripts/setup/kokkos.sh"

case $1 in
  cuda) name=CUDA setup=Cuda macros=(KOKKOS_ENABLE_CUDA_CONSTEXPR KOKKOS_ARCH_HOPPER KOKKOS_ARCH_HOPPER90) ;;
  hip) name=HIP setup=HIP macros=(KOKKOS_ARCH_AMD_GFX90A 'KOKKOS_ARCH_AMD_GPU "gfx90a"') ;;
  *) die "unknown back end: $1" ;;
esac

mkdir -p "$2"
cp -a "$ASHLAR_DEPS/kokkos/include/kokkos/." "$2"
cd "$2"
printf '#define %s\n' "KOKKOS_ENABLE_$name" "${macros[@]}" >>KokkosCore_config.h
echo "#define DESUL_ATOMICS_ENABLE_$name" >>desul/atomics/Config.hpp
echo "#include <fwd/Kokkos_Fwd_$name.hpp>" >>KokkosCore_Config_FwdBackend.hpp
echo "#include <setup/Kokkos_Setup_$setup.hpp>" >>KokkosCore_Config_SetupBackend.hpp
echo "#include <decl/Kokkos_Declare_$name.hpp>" >>KokkosCore_Config_DeclareBackend.hpp
