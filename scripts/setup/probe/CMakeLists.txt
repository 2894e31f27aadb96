# Lists in missing.txt the libraries that Ashlar's build would not find.
cmake_minimum_required(VERSION 3.22)
project(AshlarProbe LANGUAGES C CXX)

set(_ashlar_only_list ON)
include(../../../framework/cmake/Dependencies.cmake)
if(ASHLAR_TESTS)
  find_package(GTest)
  if(NOT GTest_FOUND)
    list(APPEND _ashlar_missing gtest)
  endif()
endif()

list(JOIN _ashlar_missing " " missing)
file(WRITE "${PROJECT_BINARY_DIR}/missing.txt" "${missing}\n")
