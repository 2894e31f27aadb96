# A program that tests/programs/test_embedding.py runs, beside those in docs/examples.
add_executable(lifetimes lifetimes.cpp)
target_link_libraries(lifetimes PRIVATE Ashlar::ashlar)
