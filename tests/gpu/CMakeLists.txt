# CI has no GPU, so ctest runs these against a stand-in for the driver. run.sh runs them on a real one.
add_executable(gpu_tests ../job/main.cpp gpu_test.cpp)
target_link_libraries(gpu_tests PRIVATE mpi_abi weft_options weft_cuda_headers GTest::gtest ${CMAKE_DL_LIBS})
add_executable(gpu_bench gpu_bench.cpp)
target_link_libraries(gpu_bench PRIVATE mpi_abi weft_options weft_cuda_headers ${CMAKE_DL_LIBS})

# The library knows the driver by its file's name.
add_library(cuda_stand_in MODULE stand_in.cpp)
target_link_libraries(cuda_stand_in PRIVATE weft_options weft_cuda_headers $<$<BOOL:${MINGW}>:weft_self_contained>)
set_target_properties(cuda_stand_in PROPERTIES
  PREFIX "" OUTPUT_NAME $<IF:$<BOOL:${WIN32}>,nvcuda,libcuda> LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(gpu_tests mpiexec cuda_stand_in)

foreach(run gpu:shm:1:on gpu:shm:3:on gpu_staged:shm:2:off gpu:tcp:2:on gpu:ib-edr:3:on)
  string(REPLACE ":" ";" run ${run})
  list(POP_BACK run ipc)
  weft_job_test(${run} gpu_tests)
  list(JOIN run . name)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "WEFT_TEST_CUDA_DRIVER=$<TARGET_FILE:cuda_stand_in>;WEFT_CUDA_IPC=${ipc}")
endforeach()
