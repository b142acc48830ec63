cmake_minimum_required(VERSION 3.25)
project(WeftMPI VERSION 0.1.0 LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
include(cmake/options.cmake)
include(cmake/dependencies.cmake)

# Each layer links only those listed before it.
add_subdirectory(platform)
add_subdirectory(bootstrap)
add_subdirectory(sim)
add_subdirectory(devices)
add_subdirectory(mpi)
add_subdirectory(tools)
add_subdirectory(examples)
include(cmake/package.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
