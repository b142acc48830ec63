weft_unit_test(sim_tests
  SOURCES adapter_test.cpp clock_test.cpp network_file_test.cpp network_test.cpp structures_test.cpp topology_test.cpp
  LIBRARIES weft_sim_launch
)

weft_unit_test(fit_tests SOURCES fit_test.cpp LIBRARIES weft_sim_fit)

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
weft_accuracy_test(atm-unet  1 32.5 0  65536 0 15)
weft_accuracy_test(eth-10m  1 562 0)
weft_accuracy_test(eth-100m  1 120 0  1048576 0 11.25)
weft_accuracy_test(eth-1g  8 23.94 0  4096 82.42 0  1048576 9527 0)
weft_accuracy_test(eth-10g  8 22.52 0  4096 68.53 0  1048576 1634 0)
weft_accuracy_test(roce-25g  8 1.38 42.73  4096 5.66 2723  1048576 349.8 3061)
weft_accuracy_test(ib-qdr  8 1.70 18.14  4096 6.62 2354  1048576 315.5 3387)
weft_accuracy_test(ib-fdr  8 1.15 0  4096 3.21 0  1048576 171.8 0)
weft_accuracy_test(ib-edr  8 1.02 60.44  4096 3.17 9660  1048576 91.87 12172)
weft_accuracy_test(ib-hdr  8 0 32.61  4096 3.48 8788  1048576 49.82 24611)

add_test(NAME weft_tool COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/tool_test.py)
set_tests_properties(weft_tool PROPERTIES TIMEOUT 300 ENVIRONMENT
  "WEFT_TEST_MPIEXEC=$<TARGET_FILE:mpiexec>;WEFT_TEST_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}")

add_executable(sim_offload offload.c)
target_link_libraries(sim_offload PRIVATE mpi_abi)
function(weft_offload_test name algorithm ranks_per_node)
  add_test(NAME sim_offload_${name}
           COMMAND mpiexec -n 16 -ppn ${ranks_per_node} --net cs2 --compute off $<TARGET_FILE:sim_offload> ${ARGN})
  set_tests_properties(sim_offload_${name} PROPERTIES TIMEOUT 120 ENVIRONMENT WEFT_ALGORITHM=${algorithm})
endfunction()
weft_offload_test(one_rank_a_node auto 1)
weft_offload_test(two_ranks_a_node auto 2)
# A message takes 52 us, so the hardware needs one such step and a tree of 16 ranks four.
weft_offload_test(hardware_is_chosen auto 1  8 52 104)
weft_offload_test(hardware_is_avoided binomial 1  8 208 260)
