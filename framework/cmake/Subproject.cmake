# What differs when another project builds Ashlar as a part of itself.
add_subdirectory(apps EXCLUDE_FROM_ALL)

# project() gives its version to an enclosing project that has none, and cpack would use it.
if(NOT ${CMAKE_PROJECT_NAME}_VERSION)
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()
