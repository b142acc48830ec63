add_library(weft_cuda STATIC context.cpp driver.cpp sharing.cpp)
target_link_libraries(weft_cuda PUBLIC weft_platform weft_cuda_headers)
