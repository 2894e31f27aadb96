# What release 0.1 did, which every later one must do. Nothing in v0.1/ may be edited: v0.1.sha256 records it.
include(../package/Environment.cmake)

function(add_release_test name folder suite)
  add_test(NAME release_${name} COMMAND ${ASHLAR_PYTHON} -B -m unittest ${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(release_${name} PROPERTIES
    LABELS "release;${ARGN}" RESOURCE_LOCK package
    ENVIRONMENT "${package_environment};ASHLAR_BIN=$<TARGET_FILE_DIR:heat3d>")
endfunction()
add_release_test(unedited . test_release.Release.test_the_pinned_files_are_unedited)
add_release_test(program . test_release.Release.test_the_program_builds_and_passes package slow)
add_release_test(apps v0.1 test_apps large)

# Never built: it puts the program in compile_commands.json, for clang-tidy and the GPU compilers.
file(GLOB sources CONFIGURE_DEPENDS v0.1/program/*.cpp)
add_library(release_program OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(release_program PRIVATE Ashlar::ashlar)
set_target_properties(release_program PROPERTIES UNITY_BUILD ${ASHLAR_UNITY} UNITY_BUILD_BATCH_SIZE 0)
