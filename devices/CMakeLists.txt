add_library(weft_adi INTERFACE)
target_link_libraries(weft_adi INTERFACE weft_bootstrap)

add_subdirectory(bridge)
if(WEFT_HAS_CUDA)
  add_subdirectory(cuda)
endif()
add_subdirectory(shm)
add_subdirectory(sim)
add_subdirectory(tcp)

add_library(weft_devices STATIC open.cpp)
target_link_libraries(weft_devices PUBLIC weft_bridge weft_shm PRIVATE weft_sim_device weft_tcp)
