# Whole jobs: GoogleTest cases that every rank runs together, through the C interface, over each device.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
# The tests of sessions leave the lock on, so they must come late, and MinGW registers the last file's tests first.
if(MINGW)
  list(REVERSE sources)
endif()
add_executable(job_tests main.cpp ${sources})
target_link_libraries(job_tests PRIVATE mpi_abi weft_options GTest::gtest)
add_dependencies(job_tests mpiexec)

# The threaded cases alone, for ThreadSanitizer.
add_executable(thread_tests EXCLUDE_FROM_ALL main.cpp threads_test.cpp)
target_link_libraries(thread_tests PRIVATE mpi_abi weft_options GTest::gtest)
add_dependencies(thread_tests mpiexec)

# weft_job_test(NAME DEVICE RANKS TARGET [argument...])
function(weft_job_test name device ranks target)
  set(device_tcp --device tcp)
  set(device_cs2 --net cs2)
  set(device_atm --net atm --compute off)
  set(device_ib-edr --net ib-edr -ppn 2)
  add_test(NAME ${name}.${device}.${ranks} COMMAND mpiexec ${device_${device}} -n ${ranks} $<TARGET_FILE:${target}> ${ARGN})
  set_tests_properties(${name}.${device}.${ranks} PROPERTIES LABELS job TIMEOUT 300)
endfunction()

foreach(run shm:1 shm:2 shm:3 shm:7 tcp:2 tcp:5 cs2:2 atm:3 ib-edr:6)
  string(REPLACE ":" ";" run ${run})
  weft_job_test(job ${run} job_tests)
endforeach()
foreach(run shm:2 shm:4 tcp:3 ib-edr:3)
  string(REPLACE ":" ";" run ${run})
  if(WEFT_SANITIZE STREQUAL "thread")
    weft_job_test(races ${run} thread_tests --threads)
  else()
    weft_job_test(threads ${run} job_tests --threads)
  endif()
endforeach()
# More peers than a rank watches, so that some have to knock.
weft_job_test(job shm 20 job_tests --gtest_filter=Collective.*:CollectiveHall.*:Traffic*)

# Every algorithm of every collective, at awkward numbers of ranks.
function(weft_algorithm_test algorithm device)
  foreach(ranks ${ARGN})
    weft_job_test(${algorithm} ${device} ${ranks} job_tests --gtest_filter=CollectiveProperty.*:ForcedHall.*)
    set_tests_properties(${algorithm}.${device}.${ranks} PROPERTIES ENVIRONMENT WEFT_ALGORITHM=${algorithm})
  endforeach()
endfunction()
foreach(algorithm direct binomial doubling bruck ring pairwise rabenseifner on_node)
  weft_algorithm_test(${algorithm} shm 6 11)
endforeach()
weft_algorithm_test(on_node shm 2)
weft_algorithm_test(node_aware ib-edr 6)
weft_algorithm_test(hardware cs2 2 7)

add_executable(job_huge_message huge_message.c)
target_link_libraries(job_huge_message PRIVATE mpi_abi)
weft_job_test(huge_message shm 2 job_huge_message)

# More ranks than a split serves with an allgather.
weft_job_test(job shm 67 job_tests --gtest_filter=Communicators.Split*)

add_executable(job_legacy legacy.c)
set_target_properties(job_legacy PROPERTIES C_STANDARD 90 C_EXTENSIONS OFF)
target_link_libraries(job_legacy PRIVATE mpi_abi weft_options)
weft_job_test(legacy shm 1 job_legacy)

add_executable(job_lives lives.c)
target_link_libraries(job_lives PRIVATE mpi_abi)
add_executable(job_faults faults.c)
target_link_libraries(job_faults PRIVATE mpi_abi)
add_test(NAME programs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/programs_test.py)
set_tests_properties(programs PROPERTIES LABELS programs TIMEOUT 900 ENVIRONMENT
  "WEFT_TEST_MPIEXEC=$<TARGET_FILE:mpiexec>;WEFT_TEST_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}")

add_subdirectory(rma)
