# Finds every library that Ashlar links. The installed package reads this file too.
find_package(Kokkos REQUIRED)
if(Kokkos_VERSION VERSION_LESS 4.6)
  message(FATAL_ERROR "Ashlar needs Kokkos 4.6 or later, and found ${Kokkos_VERSION} in ${Kokkos_DIR}")
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10 REQUIRED COMPONENTS C)
if(NOT HDF5_IS_PARALLEL AND NOT HDF5_PROVIDES_PARALLEL)
  message(FATAL_ERROR "Ashlar needs HDF5 built with MPI, and found a serial one. Set HDF5_ROOT.")
endif()

find_package(yaml-cpp REQUIRED)
find_package(muparser REQUIRED)
