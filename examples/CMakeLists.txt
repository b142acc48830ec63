foreach(example hash_table heat hello particles pi ping_pong ring search solver)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE mpi_abi $<$<BOOL:${UNIX}>:m>)
endforeach()
