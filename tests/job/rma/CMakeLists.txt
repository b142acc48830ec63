# One-sided communication, over each route: a node's, messages, and an adapter with and without atomics.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(rma_tests ../main.cpp ${sources})
target_link_libraries(rma_tests PRIVATE mpi_abi weft_options GTest::gtest Threads::Threads)
add_dependencies(rma_tests mpiexec)

foreach(run shm:1 shm:2 shm:5 tcp:2 tcp:4 cs2:3 atm:3 ib-edr:5)
  string(REPLACE ":" ";" run ${run})
  weft_job_test(rma ${run} rma_tests --gtest_filter=-*Sleeps*)
endforeach()
foreach(run shm:2 tcp:3)
  string(REPLACE ":" ";" run ${run})
  weft_job_test(rma_threads ${run} rma_tests --threads)
endforeach()
