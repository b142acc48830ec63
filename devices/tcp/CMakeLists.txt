add_library(weft_tcp STATIC dialler.cpp greeting.cpp inbox.cpp link.cpp listener.cpp outbox.cpp port.cpp reach.cpp tcp.cpp)
target_link_libraries(weft_tcp PUBLIC weft_adi PRIVATE weft_asio weft_crypto)
