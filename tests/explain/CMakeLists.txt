weft_unit_test(explain_units SOURCES verdict_test.cpp LIBRARIES weft_launch)

# The sanitizers catch crashes first. An emulator of another processor does not pass itself on.
if(WEFT_SANITIZE OR MSVC OR (CMAKE_CROSSCOMPILING AND NOT WIN32))
  return()
endif()

add_executable(explain_scenes scenes.c)
target_compile_options(explain_scenes PRIVATE -g -O0)
add_executable(explain_scenes_without_lines scenes.c)
target_compile_options(explain_scenes_without_lines PRIVATE -g0 -O0)
add_executable(explain_threaded threaded.cpp)
target_compile_options(explain_threaded PRIVATE -g)
foreach(program scenes scenes_without_lines threaded)
  target_link_libraries(explain_${program} PRIVATE mpi_abi weft_options Threads::Threads)
endforeach()

add_test(NAME explain COMMAND Python3::Interpreter -B -m unittest test_explain WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(explain PROPERTIES LABELS programs TIMEOUT 900 ENVIRONMENT
  "TEST_MPIEXEC=$<TARGET_FILE:mpiexec>;TEST_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/launcher")
