find_package(GTest REQUIRED)

# Index work and parsing, which need no Runtime.
file(GLOB serial_sources CONFIGURE_DEPENDS serial/*.cpp)
add_executable(serial_tests ${serial_sources})
target_include_directories(serial_tests PRIVATE .)
target_link_libraries(serial_tests PRIVATE Ashlar::ashlar GTest::gtest_main)
add_test(NAME serial COMMAND serial_tests)
