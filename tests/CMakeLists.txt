find_package(GTest REQUIRED)
find_program(ASHLAR_PYTHON python3 REQUIRED DOC "A Python with numpy, h5py and yt")
option(ASHLAR_TEST_PARAVIEW "Read plotfiles back with ParaView and its VTK, which ASHLAR_PYTHON must have" OFF)
option(ASHLAR_TEST_FAST_COMPILE "Compile a release build's test programs with -O1, in about half the time" OFF)

# Open MPI would refuse root and more ranks than cores, and both it and MPICH would spin while they wait.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=64)

# For the programs that are built with parallel/main.cpp and parallel/leak_detection.cpp.
set(gtest_environment ${mpi_environment}
  OMPI_MCA_hwloc_base_binding_policy=none OMP_WAIT_POLICY=passive ASAN_OPTIONS=detect_leaks=1)

function(add_test_program name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE Ashlar::ashlar ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${ASHLAR_UNITY} UNITY_BUILD_BATCH_SIZE 4)
  if(ASHLAR_TEST_FAST_COMPILE)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# Index work and parsing, which need no Runtime.
add_test_program(serial_tests serial GTest::gtest_main)
add_test(NAME serial COMMAND serial_tests)

find_package(muparser REQUIRED)
add_test_program(parallel_tests parallel GTest::gtest muparser::muparser)
function(add_parallel_test ranks threads)
  set(name parallel_${ranks}_ranks_${threads}_threads)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:parallel_tests>)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${gtest_environment};OMP_NUM_THREADS=${threads}"
    RUN_SERIAL ON)
endfunction()
add_parallel_test(1 3)
add_parallel_test(2 2)
add_parallel_test(4 1)

# Whole programs, run and read back from Python.
add_test_program(scenarios scenarios)
add_test_program(driver_app driver_app)
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/programs programs/test_*.py)
list(TRANSFORM suites REPLACE "\\.py$" "")
if(NOT ASHLAR_TEST_PARAVIEW)
  list(REMOVE_ITEM suites test_amr_paraview test_paraview test_vtk)
endif()
# Naming ob1 spares each launch 0.2 s, in which Open MPI would look for networks that one node does not need.
foreach(suite IN LISTS suites)
  add_test(NAME ${suite} COMMAND ${ASHLAR_PYTHON} -B -m unittest ${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/programs)
  set_tests_properties(${suite} PROPERTIES ENVIRONMENT
    "${mpi_environment};OMPI_MCA_pml=ob1;ASHLAR_BIN=$<TARGET_FILE_DIR:heat3d>;MPIEXEC=${MPIEXEC_EXECUTABLE}")
endforeach()

# Like the parallel tests, it watches the free memory, which a neighbour would change.
set_tests_properties(test_memory PROPERTIES RUN_SERIAL ON)

# These take minutes more in a sanitized build, where CI has no time for them.
set_tests_properties(parallel_1_ranks_3_threads parallel_4_ranks_1_threads test_command_line test_file_faults
  test_euler3d_answers test_file_systems test_heat3d test_heat3d_walls test_plot_script test_thermal_answers test_yt
  test_amr_euler3d test_amr_heat3d test_amr_implicit test_amr_readers test_landau test_particle_readers
  PROPERTIES LABELS large)

# These are left to the full check, so that the quick one takes under ten minutes from cold.
set_property(TEST parallel_1_ranks_3_threads parallel_4_ranks_1_threads test_amr_euler3d test_amr_implicit
  test_amr_readers test_amr_runs test_command_line test_failures test_file_faults test_file_systems test_heat3d
  test_particle_readers test_plot_script test_thermal_answers test_users_files test_yt
  APPEND PROPERTY LABELS slow)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
add_subdirectory(../docs/tutorial tutorial)
add_subdirectory(../docs/examples examples)
