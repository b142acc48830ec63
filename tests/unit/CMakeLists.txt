weft_unit_test(crypto_test SOURCES crypto_test.cpp LIBRARIES weft_crypto)
