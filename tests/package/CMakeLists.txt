# A user's project gets Ashlar by each route, and is built and run outside the checkout.
include(Environment.cmake)

function(add_package_test route)
  add_test(NAME package_${route} COMMAND ${ASHLAR_PYTHON} -B -m unittest test_routes.Routes.test_${route}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(package_${route} PROPERTIES
    LABELS "package;${ARGN}" RESOURCE_LOCK package ENVIRONMENT "${package_environment}")
endfunction()
add_package_test(install)
add_package_test(archive slow)
add_package_test(fetch slow)

# Never built: it puts the program in compile_commands.json, for clang-tidy and the GPU compilers.
add_library(package_program OBJECT EXCLUDE_FROM_ALL project/main.cpp)
target_link_libraries(package_program PRIVATE Ashlar::ashlar)
