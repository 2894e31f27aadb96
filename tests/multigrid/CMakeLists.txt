# The solver's tests. A sanitized build is too slow for the suite Large, and for many solves on several ranks.
add_test_program(multigrid_tests . GTest::gtest)
target_sources(multigrid_tests PRIVATE ../parallel/main.cpp ../parallel/leak_detection.cpp)
target_include_directories(multigrid_tests PRIVATE ..)
set_target_properties(multigrid_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

function(add_multigrid_test name ranks threads filter)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    $<TARGET_FILE:multigrid_tests> --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${gtest_environment};OMP_NUM_THREADS=${threads}")
endfunction()
add_multigrid_test(multigrid_1_rank 1 1 -Large.*)
add_multigrid_test(multigrid_2_ranks 2 1
  Composite.HasTheSame*:Composite.OneLevel*:Fields.*:Boxes.*:SameBits.Whatever*:Isolated.Cells*:Accuracy.TheWeakest*)
add_multigrid_test(multigrid_3_ranks 3 1 -Large.*:Order.*)
add_multigrid_test(multigrid_large 2 1 Large.*)
set_tests_properties(multigrid_3_ranks multigrid_large PROPERTIES LABELS "large;slow")
