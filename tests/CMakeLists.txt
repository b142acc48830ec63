# A cross build cannot use the host's GoogleTest library, so it compiles the sources that Debian ships.
if(CMAKE_CROSSCOMPILING AND EXISTS /usr/src/googletest)
  set(BUILD_GMOCK OFF)
  set(INSTALL_GTEST OFF)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL SYSTEM)
else()
  find_package(GTest REQUIRED)
endif()

# The tests spend their time in the library, and compile much faster this way.
if(NOT MSVC)
  add_compile_options($<$<CONFIG:Release>:-O1>)
endif()

# Builds the unit tests alone, for the sanitizer builds.
add_custom_target(unit_tests)

# weft_unit_test(NAME SOURCES file... LIBRARIES target...)
function(weft_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gtest_main)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 180)
endfunction()

add_subdirectory(bench)
add_subdirectory(devices)
add_subdirectory(dynamic)
add_subdirectory(hosts)
add_subdirectory(job)
add_subdirectory(launcher)
add_subdirectory(package)
add_subdirectory(shmem)
add_subdirectory(sim)
add_subdirectory(sweep)
add_subdirectory(unit)
