weft_unit_test(sim_tests
  SOURCES clock_test.cpp network_file_test.cpp network_test.cpp structures_test.cpp topology_test.cpp
  LIBRARIES weft_sim_launch
)

add_executable(pingpong pingpong.c)
target_link_libraries(pingpong PRIVATE mpi_abi)

# The published figures, through the real MPI layer: bytes, one-way microseconds, MB/s.
function(weft_accuracy_test network)
  add_test(NAME sim_accuracy_${network}
           COMMAND mpiexec -n 2 --net ${network} --compute off $<TARGET_FILE:pingpong> ${ARGN})
  set_tests_properties(sim_accuracy_${network} PROPERTIES TIMEOUT 120)
endfunction()
weft_accuracy_test(cs2  1 52 0  65536 0 39)
weft_accuracy_test(atm  1 632 0  1048576 0 15.25)
weft_accuracy_test(ib-edr  8 1.02 60.44  4096 3.17 9660  1048576 91.87 12172)
