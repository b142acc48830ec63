foreach(example heat hello pi ring)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE mpi_abi $<$<BOOL:${UNIX}>:m>)
endforeach()
