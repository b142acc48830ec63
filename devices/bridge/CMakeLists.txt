add_library(weft_bridge STATIC bridge.cpp cluster.cpp second_sleeper.cpp)
target_link_libraries(weft_bridge PUBLIC weft_tcp PRIVATE weft_shm)
