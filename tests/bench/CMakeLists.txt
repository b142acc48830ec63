# Built with the tests but never run by them. They use standard MPI only, so any library's mpicc builds them too.
foreach(bench datatype_bench p2p_bench passive_bench sim_bench wait_bench)
  add_executable(${bench} ${bench}.c)
  target_link_libraries(${bench} PRIVATE mpi_abi)
endforeach()
