# An emulator of another processor does not pass itself on to the programs that mpiexec starts.
if(CMAKE_CROSSCOMPILING AND NOT WIN32)
  return()
endif()

add_executable(report_scenes scenes.c)
target_link_libraries(report_scenes PRIVATE mpi_abi weft_options)
target_compile_options(report_scenes PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-g -O0>)

# The page is the same on every system, so one build looks at it.
set(suites recording)
if(NOT WIN32)
  list(APPEND suites page)
endif()
foreach(suite ${suites})
  add_test(NAME report_${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(report_${suite} PROPERTIES LABELS programs TIMEOUT 600 ENVIRONMENT
    "TEST_MPIEXEC=$<TARGET_FILE:mpiexec>;TEST_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/launcher")
endforeach()
