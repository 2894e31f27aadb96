# Finds every library that Ashlar links. The installed package reads this file too.
find_package(Kokkos 4.6 REQUIRED)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

# Without QUIET, FindHDF5 gives up on h5pcc where the build folder's path holds a space.
set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 1.10 QUIET COMPONENTS C)
if(NOT HDF5_FOUND)
  message(FATAL_ERROR "Ashlar needs HDF5 1.10 or later, built with MPI, and found none. Set HDF5_ROOT.")
elseif(NOT HDF5_IS_PARALLEL AND NOT HDF5_PROVIDES_PARALLEL)
  message(FATAL_ERROR "Ashlar needs HDF5 built with MPI, and found a serial one. Set HDF5_ROOT.")
endif()

find_package(yaml-cpp REQUIRED)
find_package(muparser REQUIRED)
