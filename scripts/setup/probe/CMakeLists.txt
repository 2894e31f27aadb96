# Lists in missing.txt the Debian packages of the libraries that CMake does not find, all of them at once.
# The searches are those of framework/cmake/Dependencies.cmake, which stops at the first failure.
cmake_minimum_required(VERSION 3.22)
project(AshlarProbe LANGUAGES C CXX)

set(missing "")
macro(probe package name)
  find_package(${name} ${ARGN})
  if(NOT ${name}_FOUND)
    string(APPEND missing "${package}\n")
  endif()
endmacro()

probe(kokkos Kokkos 4.6)
probe(libopenmpi-dev MPI COMPONENTS CXX)
probe(libyaml-cpp-dev yaml-cpp)
probe(libmuparser-dev muparser)
if(ASHLAR_TESTS)
  probe(libgtest-dev GTest)
endif()

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10 QUIET COMPONENTS C)
if(NOT HDF5_FOUND OR NOT (HDF5_IS_PARALLEL OR HDF5_PROVIDES_PARALLEL))
  string(APPEND missing "libhdf5-openmpi-dev\n")
endif()

file(WRITE "${PROJECT_BINARY_DIR}/missing.txt" "${missing}")
