add_library(weft_shm STATIC board.cpp link.cpp reply_timer.cpp shm.cpp)
target_link_libraries(weft_shm PUBLIC weft_adi)
