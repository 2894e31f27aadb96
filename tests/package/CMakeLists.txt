# A user's project gets Ashlar by each route, and is built and run outside the checkout.
set(environment ${mpi_environment} OMP_NUM_THREADS=1
  "CMAKE=${CMAKE_COMMAND}" "CPACK=${CMAKE_CPACK_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
  "BUILD=${PROJECT_BINARY_DIR}" "CONFIG=$<CONFIG>" "CXX=${CMAKE_CXX_COMPILER}" "MPIEXEC=${MPIEXEC_EXECUTABLE}")

# A sanitized library links only into a sanitized program.
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
string(REGEX MATCHALL "-fsanitize=[^ ]+" sanitizers "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}}")
list(JOIN sanitizers " " sanitizers)

function(add_package_test route)
  add_test(NAME package_${route} COMMAND ${ASHLAR_PYTHON} -B -m unittest test_routes.Routes.test_${route}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(package_${route} PROPERTIES
    LABELS "package;${ARGN}" ENVIRONMENT "${environment};CXXFLAGS=${sanitizers}")
endfunction()
add_package_test(install)
add_package_test(archive)
add_package_test(fetch slow)

# Never built: it puts the program in compile_commands.json, for clang-tidy and the GPU compilers.
add_library(package_program OBJECT EXCLUDE_FROM_ALL project/main.cpp)
target_link_libraries(package_program PRIVATE Ashlar::ashlar)
