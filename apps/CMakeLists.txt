add_executable(heat3d heat3d/heat3d.cpp)
target_link_libraries(heat3d PRIVATE Ashlar::ashlar)
install(TARGETS heat3d)

add_executable(benchmark benchmark/benchmark.cpp)
target_link_libraries(benchmark PRIVATE Ashlar::ashlar)
