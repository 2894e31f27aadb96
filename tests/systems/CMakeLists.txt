# What the scripts, CMake and the headers do on systems that are made up.
foreach(suite advice hdf5_search gpu_choices)
  add_test(NAME systems_${suite} COMMAND ${ASHLAR_PYTHON} -B -m unittest test_${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(systems_${suite} PROPERTIES LABELS package ENVIRONMENT "CMAKE=${CMAKE_COMMAND}")
endforeach()
