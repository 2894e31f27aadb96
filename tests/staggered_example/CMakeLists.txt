# The program that docs/staggered_multigrid.md quotes, and tests/programs/test_staggered_solves.py runs.
add_executable(staggered_solves ../../docs/examples/staggered_solves.cpp)
target_link_libraries(staggered_solves PRIVATE Ashlar::ashlar)
