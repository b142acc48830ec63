weft_unit_test(crypto_test SOURCES crypto_test.cpp LIBRARIES weft_crypto)
weft_unit_test(mpi_test
  SOURCES copy_test.cpp cost_model_test.cpp datatype_model_test.cpp handles_test.cpp kernels_test.cpp match_queue_test.cpp method_chooser_test.cpp
  LIBRARIES weft_mpi)
