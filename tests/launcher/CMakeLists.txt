weft_unit_test(launcher_units
  SOURCES cluster_test.cpp exchange_test.cpp line_merger_test.cpp options_test.cpp protocol_test.cpp wrapper_test.cpp
  LIBRARIES weft_launch weft_wrapper
)

add_executable(launcher_probe probe.cpp)
target_link_libraries(launcher_probe PRIVATE weft_bootstrap weft_tool_main weft_self_contained)

set(suites console endings starting wrappers)
if(NOT WIN32)
  list(APPEND suites posix)
elseif(CMAKE_CROSSCOMPILING)
  list(REMOVE_ITEM suites wrappers)
endif()

# Under Wine a program starts its children in Wine. An emulator of another processor does not pass itself on.
if(WIN32 OR NOT CMAKE_CROSSCOMPILING)
  foreach(suite ${suites})
    add_test(NAME launcher_${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(launcher_${suite} PROPERTIES LABELS launcher TIMEOUT 600 ENVIRONMENT
      "TEST_MPIEXEC=$<TARGET_FILE:mpiexec>;TEST_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR};TEST_CMAKE=${CMAKE_COMMAND}")
  endforeach()
endif()
