#!/usr/bin/env bash
# usage: dependencies.sh [-DASHLAR_TESTS=ON]
# Installs the tools and libraries that $ASHLAR_BUILD lacks. If it cannot get them all it installs none, and says how.
source "$(dirname "$0")/../lib/common.sh"
source "$root/scripts/lib/system.sh"
source "$root/scripts/lib/advice.sh"

family=$(system_family)
make_scratch "${TMPDIR:-/tmp}"

# The search starts from the choices that the build folder already holds.
options=()
choices='ASHLAR_TESTS|CMAKE_PREFIX_PATH|(CMAKE|MPI)_CXX_COMPILER|(Kokkos|HDF5|yaml-cpp|muparser|GTest)_(DIR|ROOT)'
while IFS= read -r choice; do
  options+=("-D$choice")
done < <(grep -sE "^($choices):" "$ASHLAR_BUILD/CMakeCache.txt" | grep -v 'NOTFOUND$')
options+=("$@")

# macOS has a c++ that only offers to install one.
has_compiler() { [[ -n ${CXX:-} || ${options[*]} == *CMAKE_CXX_COMPILER* ]] || c++ --version >/dev/null 2>&1; }

# Sets $tools, and $libraries, which holds them all if there are no tools to search with.
survey() {
  tools=() libraries=(kokkos mpi hdf5 yaml-cpp muparser)
  [[ ! ${options[*]} =~ ASHLAR_TESTS(:BOOL)?=(ON|TRUE) ]] || libraries+=(gtest)
  have cmake && [[ -z $old_cmake ]] || tools+=(cmake)
  has_compiler || tools+=(compiler)
  have ninja || have make || tools+=(make)
  ((${#tools[@]} == 0)) || return 0

  use_cmake_defaults
  cmake -S "$root/scripts/setup/probe" -B "$scratch" "${options[@]}" >"$scratch/log" 2>&1 || {
    cat "$scratch/log" >&2
    die "CMake cannot search for the libraries"
  }
  read -r -a libraries <"$scratch/missing.txt"
}

lacks_kokkos() { [[ " ${libraries[*]} " == *" kokkos "* ]]; }

give_up() {
  say "cannot set up this system, and has installed nothing: $1"
  if ((${#tools[@]})); then
    say "missing: $(describe_needs "${tools[@]}")"
    say "also needed, and not yet searched for: $(describe_needs "${libraries[@]}")"
  else
    say "missing: $(describe_needs "${libraries[@]}")"
  fi
  advise "$family" "${tools[@]}" "${libraries[@]}"
  if lacks_kokkos && [[ -z $no_kokkos ]]; then say "once the rest is there, this script unpacks a Kokkos without root"; fi
  exit 1
}

old_cmake=$(cmake --version 2>/dev/null | grep -E '^cmake version (2|3\.([0-9]|1[0-9]|2[01]))\.' || true)
survey
no_kokkos=$(! lacks_kokkos || why_not_unpack)
packages=$(packages_for debian "${tools[@]}" "${libraries[@]}")

if [[ $(os_field ID)/$(os_field VERSION_ID) =~ ^debian/(9|10|11)$ && -n $packages ]]; then
  family=other give_up "the packages of Debian before 12 are too old"
fi
[[ -z $old_cmake ]] || family=other give_up "this is $old_cmake"
no_packages=$([[ -z $packages || ($family == ubuntu && -n $no_kokkos) ]] || why_not_install)
[[ -z $no_packages ]] || give_up "$no_packages"
if lacks_kokkos && [[ -z $no_kokkos ]] && ! "$root/scripts/setup/unpack.sh" "$scratch/apt" "$scratch"; then
  no_kokkos="apt could not fetch its list of packages"
fi
[[ -z $no_kokkos ]] || give_up "the Kokkos that the scripts use comes from Debian unstable, and $no_kokkos"

# The tools come first, and find any library that the user already has.
install() {
  local names
  read -r -a names <<<"$(packages_for debian "$@")"
  "$root/scripts/setup/packages.sh" "${names[@]}"
}
if ((${#tools[@]})); then
  install "${tools[@]}"
  survey
  ((${#tools[@]} == 0)) || die "still missing, though its package is installed: $(describe_needs "${tools[@]}")"
fi
install "${libraries[@]}"
if lacks_kokkos && ! "$root/scripts/setup/kokkos.sh" "$scratch/apt"; then
  advise_on_kokkos "$family"
  die "Debian unstable's Kokkos could not be unpacked; name another in CMAKE_PREFIX_PATH"
fi
