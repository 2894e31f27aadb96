# Installs this build, then builds and runs a user's project against the installed package.
add_test(NAME package COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check.sh")
set(environment
  "CMAKE=${CMAKE_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "BUILD=${PROJECT_BINARY_DIR}" "CONFIG=$<CONFIG>"
  "CXX=${CMAKE_CXX_COMPILER}" "MPIEXEC=${MPIEXEC_EXECUTABLE}" OMP_NUM_THREADS=1
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)

# A sanitized library links only into a sanitized program.
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
string(REGEX MATCHALL "-fsanitize=[^ ]+" sanitizers "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}}")
list(JOIN sanitizers " " sanitizers)
set_tests_properties(package PROPERTIES LABELS package ENVIRONMENT "${environment};CXXFLAGS=${sanitizers}")

# Never built: it puts the program in compile_commands.json, for clang-tidy and the GPU compilers.
add_library(package_program OBJECT EXCLUDE_FROM_ALL project/main.cpp)
target_link_libraries(package_program PRIVATE Ashlar::ashlar)
