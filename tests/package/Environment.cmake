# Sets package_environment, for a test that builds a user's project against this build.
set(package_environment ${mpi_environment} OMP_NUM_THREADS=1
  "CMAKE=${CMAKE_COMMAND}" "CPACK=${CMAKE_CPACK_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
  "BUILD=${PROJECT_BINARY_DIR}" "CONFIG=$<CONFIG>" "CXX=${CMAKE_CXX_COMPILER}" "MPIEXEC=${MPIEXEC_EXECUTABLE}")

# A sanitized library links only into a sanitized program.
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
string(REGEX MATCHALL "-fsanitize=[^ ]+" sanitizers "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}}")
list(JOIN sanitizers " " sanitizers)
list(APPEND package_environment "CXXFLAGS=${sanitizers}")
