add_library(device_test_support STATIC test_rank.cpp thread_job.cpp)
target_link_libraries(device_test_support PUBLIC weft_adi GTest::gtest)

weft_unit_test(device_test SOURCES device_test.cpp offload_test.cpp
  LIBRARIES device_test_support weft_shm weft_sim_device weft_sim_launch weft_tcp)
weft_unit_test(tcp_test SOURCES tcp_test.cpp LIBRARIES device_test_support weft_tcp weft_asio weft_crypto)
