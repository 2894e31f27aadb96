# Never built: it puts the kernels in compile_commands.json, for scripts/check/captures.sh and gpu.sh.
add_library(captures OBJECT EXCLUDE_FROM_ALL kernels.cpp)
target_link_libraries(captures PRIVATE Ashlar::ashlar)
