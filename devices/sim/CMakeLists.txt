add_library(weft_sim_device STATIC remote_access.cpp sim.cpp)
target_link_libraries(weft_sim_device PUBLIC weft_adi PRIVATE weft_sim)
