weft_unit_test(sim_tests
  SOURCES clock_test.cpp network_file_test.cpp network_test.cpp structures_test.cpp
  LIBRARIES weft_sim_launch
)
