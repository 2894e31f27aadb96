# Installs the library, its headers and the CMake package Ashlar, with the sample inputs and plot.py.
if(NOT ASHLAR_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Ashlar)

install(TARGETS ashlar EXPORT AshlarTargets)
install(DIRECTORY ashlar "${CMAKE_CURRENT_BINARY_DIR}/generated/ashlar" TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)
install(EXPORT AshlarTargets NAMESPACE Ashlar:: DESTINATION ${package_dir})
install(DIRECTORY "${PROJECT_SOURCE_DIR}/inputs" DESTINATION ${CMAKE_INSTALL_DATADIR}/ashlar FILES_MATCHING
  PATTERN *.yaml PATTERN *.py)
install(PROGRAMS "${PROJECT_SOURCE_DIR}/scripts/plot.py" DESTINATION ${CMAKE_INSTALL_DATADIR}/ashlar/scripts)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/scripts/plotting" DESTINATION ${CMAKE_INSTALL_DATADIR}/ashlar/scripts
  FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)

# The package remembers where this build found each dependency.
set(dependency_hints "")
foreach(name Kokkos_DIR MPI_CXX_COMPILER MPIEXEC_EXECUTABLE HDF5_DIR HDF5_C_COMPILER_EXECUTABLE HDF5_ROOT
             yaml-cpp_DIR muparser_DIR)
  # A compiler that has MPI built in is the user's to choose.
  if(${name} AND NOT "${${name}}" STREQUAL "${CMAKE_CXX_COMPILER}")
    string(APPEND dependency_hints "_ashlar_hint(${name} [[${${name}}]])\n")
  endif()
endforeach()
string(JOIN ";" dependency_prefixes ${CMAKE_PREFIX_PATH})
cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST environment_prefixes)
list(APPEND dependency_prefixes ${environment_prefixes})

configure_file(cmake/AshlarConfig.cmake.in package/AshlarConfig.cmake @ONLY)
# A program written for an earlier release builds with this one, as tests/release shows.
write_basic_package_version_file(package/AshlarConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/Dependencies.cmake
              "${CMAKE_CURRENT_BINARY_DIR}/package/AshlarConfig.cmake"
              "${CMAKE_CURRENT_BINARY_DIR}/package/AshlarConfigVersion.cmake"
        DESTINATION ${package_dir})
