# Programs that tests/programs/test_embedding.py runs.
set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
add_executable(lifetimes lifetimes.cpp)
add_executable(embedding ${examples}/embedding.cpp)
target_link_libraries(lifetimes PRIVATE Ashlar::ashlar)
target_link_libraries(embedding PRIVATE Ashlar::ashlar)

if(Kokkos_ENABLE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  add_executable(cuda_interop ${examples}/cuda_interop.cpp)
  target_link_libraries(cuda_interop PRIVATE Ashlar::ashlar CUDA::cublas)
endif()
