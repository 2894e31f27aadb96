# shellcheck shell=bash
# What to tell someone whose system the scripts cannot set up. A need is a word in the first column below.

# Prints the name of a need's package in a family of systems, or nothing if that has none.
package_for() {
  local need apt fedora macos spack
  while read -r need apt fedora macos spack; do
    [[ $need == "$2" ]] || continue
    case $1 in
      debian | ubuntu) echo "$apt" ;;
      fedora) echo "$fedora" ;;
      macos) echo "$macos" ;;
      *) echo "$spack" ;;
    esac | sed '/^-$/d'
  done <<'TABLE'
cmake     cmake                cmake               cmake       cmake
compiler  g++                  gcc-c++             -           -
make      ninja-build          ninja-build         ninja       ninja
kokkos    -                    kokkos-devel        kokkos      kokkos+openmp
mpi       libopenmpi-dev       openmpi-devel       open-mpi    openmpi
hdf5      libhdf5-openmpi-dev  hdf5-openmpi-devel  hdf5-mpi    hdf5+mpi
yaml-cpp  libyaml-cpp-dev      yaml-cpp-devel      yaml-cpp    yaml-cpp
muparser  libmuparser-dev      muParser-devel      muparser    muparser
gtest     libgtest-dev         gtest-devel         googletest  googletest
TABLE
}

# packages_for FAMILY NEED...
packages_for() {
  local need
  for need in "${@:2}"; do package_for "$1" "$need"; done | paste -s -d ' ' -
}

describe_needs() {
  local need
  for need; do
    case $need in
      cmake) echo "CMake 3.22 or later" ;;
      compiler) echo "a C++20 compiler" ;;
      make) echo "Ninja or Make" ;;
      kokkos) echo "Kokkos" ;;
      mpi) echo "MPI" ;;
      hdf5) echo "HDF5 1.10 or later built with MPI" ;;
      gtest) echo "GoogleTest" ;;
      *) echo "$need" ;;
    esac
  done | paste -s -d , - | sed 's/,/, /g'
}

# advise FAMILY NEED...: how to get them there.
advise() {
  local family=$1 needs=" ${*:2} " packages
  packages=$(packages_for "$@")
  [[ $family$needs != macos*" compiler "* ]] || say "for the compiler, run: xcode-select --install"
  if [[ -n $packages ]]; then
    case $family in
      debian | ubuntu) say "as root, run: apt-get update && apt-get install --no-install-recommends $packages" ;;
      fedora) say "as root, run: dnf install $packages" ;;
      macos) say "with Homebrew, run: brew install $packages" ;;
      *) say "load your site's modules, or with Spack run: spack install $packages" ;;
    esac
  fi
  if [[ $family == fedora && ($needs == *" mpi "* || $needs == *" hdf5 "*) ]]; then
    say "then, in a new shell: module load mpi/openmpi-$(uname -m)"
  fi
  say "a library that lies outside the system's folders is found by its prefix in CMAKE_PREFIX_PATH"
  [[ $needs != *" kokkos "* ]] || advise_on_kokkos "$family"
  [[ $family != macos ]] || say "Ashlar has not been built on macOS"
}

advise_on_kokkos() {
  say "Ashlar needs Kokkos 4.6 or later, installed with its CMake package, and built by the compiler that will" \
    "build Ashlar, with OpenMP for CPU threads, or with CUDA or HIP for a GPU"
  case $1 in
    debian) say "Debian 13 and earlier package no Kokkos that is new enough" ;;
    ubuntu) say "the libkokkos-dev of Ubuntu 24.04 and earlier is too old" ;;
    fedora) say "kokkos-devel is new enough from Fedora 43" ;;
  esac
  say "Kokkos's own guide: https://kokkos.org/kokkos-core-wiki/get-started.html"
}
