# An emulator of another processor does not pass itself on to the programs that mpiexec starts.
if(CMAKE_CROSSCOMPILING AND NOT WIN32)
  return()
endif()

foreach(program wrong right)
  add_executable(check_${program} ${program}.c)
  target_link_libraries(check_${program} PRIVATE mpi_abi weft_options)
  target_compile_options(check_${program} PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-g -O0>)
  add_dependencies(check_${program} mpiexec)
endforeach()

# Only AddressSanitizer knows where a variable ends. GCC brings its library along.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT WIN32 AND NOT WEFT_SANITIZE)
  add_executable(check_sanitized wrong.c)
  target_link_libraries(check_sanitized PRIVATE mpi_abi weft_options)
  target_compile_options(check_sanitized PRIVATE -g -O0 -fsanitize=address)
  target_link_options(check_sanitized PRIVATE -fsanitize=address)
endif()

add_test(NAME check COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_check.py)
set(variables PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/launcher TEST_MPIEXEC=$<TARGET_FILE:mpiexec>
  TEST_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR})
set_tests_properties(check PROPERTIES LABELS programs TIMEOUT 600 ENVIRONMENT "${variables}")
