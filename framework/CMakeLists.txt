file(GLOB_RECURSE sources CONFIGURE_DEPENDS ashlar/*.cpp)
add_library(ashlar STATIC ${sources})
add_library(Ashlar::ashlar ALIAS ashlar)
set_target_properties(ashlar PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ${ASHLAR_UNITY} UNITY_BUILD_MODE GROUP)

# Reading Kokkos's headers is most of a file's compile time, so each folder is compiled as one file.
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME layer)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${layer})
endforeach()
# As one file, multigrid would keep one core busy long after the others had finished.
set_source_files_properties(ashlar/multigrid/level_equation.cpp PROPERTIES UNITY_GROUP equation)
set_source_files_properties(ashlar/multigrid/edge.cpp ashlar/multigrid/hierarchy.cpp ashlar/multigrid/level.cpp
  ashlar/multigrid/transfer.cpp PROPERTIES UNITY_GROUP cycle)
file(GLOB staggered ashlar/multigrid/staggered_*.cpp)
set_source_files_properties(${staggered} PROPERTIES UNITY_GROUP staggered)

# Most of a checked program's time is spent in the checks, so they are optimised whatever the rest is.
if(ASHLAR_CHECKED)
  set_source_files_properties(ashlar/check/access_check.cpp ashlar/check/box_watch.cpp ashlar/check/field_watch.cpp
    PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")
endif()

configure_file(ashlar/core/version.hpp.in generated/ashlar/core/version.hpp)
target_include_directories(ashlar PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/generated>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(ashlar PUBLIC $<$<BOOL:${ASHLAR_CHECKED}>:ASHLAR_CHECKED>)
target_compile_features(ashlar PUBLIC cxx_std_20)
target_link_libraries(ashlar
  PUBLIC Kokkos::kokkos MPI::MPI_CXX
  PRIVATE HDF5::HDF5 muparser::muparser $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

# Kernels are compiled in users' files, so the flags that they depend on are public. The first two let
# branches and sqrt vectorise, and change no value. A project that names no build type is optimised too.
set(kernel_flags -fno-math-errno -fno-trapping-math $<$<CONFIG:>:-O3>)
if(ASHLAR_CPU_ARCH)
  list(APPEND kernel_flags -march=${ASHLAR_CPU_ARCH})
endif()
if(ASHLAR_CPU_ARCH AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND kernel_flags -mprefer-vector-width=512)
endif()
if(ASHLAR_SAME_BITS)
  list(APPEND kernel_flags -ffp-contract=off)
endif()
if(Kokkos_ENABLE_CUDA AND Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  list(APPEND kernel_flags --expt-relaxed-constexpr $<$<BOOL:${ASHLAR_SAME_BITS}>:--fmad=false>)
endif()
target_compile_options(ashlar PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${kernel_flags}>")

include(cmake/Install.cmake)
