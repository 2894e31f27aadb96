# Preloaded into launchers too, so it must not need a sanitizer's runtime.
add_library(file_faults MODULE file_faults.cpp read_faults.cpp)
target_compile_options(file_faults PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(file_faults PRIVATE -fno-sanitize=all)
target_link_libraries(file_faults PRIVATE ${CMAKE_DL_LIBS} rt)
set_target_properties(file_faults PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

add_executable(hdf5_host hdf5_host.cpp)
target_link_libraries(hdf5_host PRIVATE Ashlar::ashlar HDF5::HDF5)
