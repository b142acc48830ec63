weft_unit_test(hosts_units SOURCES parts_test.cpp LIBRARIES weft_launch weft_sim)

# The sanitizers' libraries keep state that fibers cannot share. An emulator of another processor does not pass itself
# on to the programs that mpiexec starts.
if(WEFT_SANITIZE OR MSVC OR (CMAKE_CROSSCOMPILING AND NOT WIN32))
  return()
endif()

add_library(hosts_counter SHARED counter.c)
add_executable(hosts_scenes scenes.c)
add_executable(hosts_cxx_scenes cxx_scenes.cpp)
add_executable(hosts_file_scenes file_scenes.c)
# So that stdout stays in the C library, where the other programs have their own copy.
target_compile_options(hosts_file_scenes PRIVATE $<$<BOOL:${UNIX}>:-fPIC>)
add_executable(hosts_threaded threaded.cpp)
add_executable(hosts_with_chdir unshareable.c)
add_executable(hosts_with_library unshareable.c)
target_compile_definitions(hosts_with_library PRIVATE WITH_LIBRARY)
target_link_libraries(hosts_with_library PRIVATE hosts_counter)
if(UNIX)
  add_executable(hosts_with_fmemopen unshareable.c)
  target_compile_definitions(hosts_with_fmemopen PRIVATE WITH_FMEMOPEN)
  set(posix_programs with_fmemopen)
endif()
add_custom_target(hosts_programs)
foreach(program scenes cxx_scenes file_scenes threaded with_chdir with_library ${posix_programs})
  target_link_libraries(hosts_${program} PRIVATE mpi_abi weft_options Threads::Threads $<$<BOOL:${UNIX}>:m>)
  add_dependencies(hosts_programs hosts_${program})
endforeach()

add_test(NAME hosts COMMAND Python3::Interpreter -B -m unittest test_hosts WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(hosts PROPERTIES LABELS programs TIMEOUT 900 ENVIRONMENT
  "TEST_MPIEXEC=$<TARGET_FILE:mpiexec>;TEST_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/launcher")
