foreach(example hash_table heat hello particles pi ping_pong ring search solver)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE mpi_abi $<$<BOOL:${UNIX}>:m>)
endforeach()

# nvcc builds whole programs only for the machine that it runs on.
if(WEFT_HAS_CUDA AND LINUX AND NOT CMAKE_CROSSCOMPILING AND NOT WEFT_SANITIZE)
  set(program ${PROJECT_BINARY_DIR}/bin/heat_gpu)
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${WEFT_NVCC} -O2 ${CMAKE_CURRENT_SOURCE_DIR}/heat_gpu.cu -o ${program} -I ${PROJECT_BINARY_DIR}/include
      -L ${PROJECT_BINARY_DIR}/lib -lmpi_abi -Xlinker -rpath,${PROJECT_BINARY_DIR}/lib
    DEPENDS heat_gpu.cu mpi_abi)
  add_custom_target(heat_gpu_example ALL DEPENDS ${program})
endif()
