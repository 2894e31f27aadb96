# Jobs across three nodes, which are namespaces of this machine. Skipped where those cannot be made.
add_test(NAME nodes COMMAND ${ASHLAR_PYTHON} -B cluster.py test_nodes WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set(environment ${mpi_environment} ASHLAR_BIN=$<TARGET_FILE_DIR:heat3d> MPIEXEC=${MPIEXEC_EXECUTABLE})
set_tests_properties(nodes PROPERTIES LABELS "slow;large" RUN_SERIAL ON SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}"
  ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_prepend:${PROJECT_SOURCE_DIR}/tests/programs)
