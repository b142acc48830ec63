# An emulator of another processor does not pass itself on to the programs that weft starts.
if(CMAKE_CROSSCOMPILING AND NOT WIN32)
  return()
endif()

add_executable(sweep_work work.c)
target_link_libraries(sweep_work PRIVATE mpi_abi weft_options)

add_test(NAME sweep COMMAND Python3::Interpreter -B -m unittest test_sweep WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(sweep PROPERTIES LABELS programs TIMEOUT 600 ENVIRONMENT
  "TEST_MPIEXEC=$<TARGET_FILE:mpiexec>;TEST_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/launcher")
