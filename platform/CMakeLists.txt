# One header for each service, and one source for it in posix/ and in win32/.
set(system $<IF:$<BOOL:${WIN32}>,win32,posix>)
add_library(weft_platform STATIC
  copy.cpp
  places.cpp
  ${system}/address_sanitizer.cpp
  ${system}/companion.cpp
  ${system}/console.cpp
  ${system}/cuda_driver.cpp
  ${system}/doorbells.cpp
  ${system}/environment.cpp
  ${system}/foreign_memory.cpp
  ${system}/frames.cpp
  ${system}/interfaces.cpp
  ${system}/last_words.cpp
  ${system}/memory.cpp
  ${system}/parent_channel.cpp
  ${system}/process.cpp
  ${system}/processors.cpp
  ${system}/scheduling.cpp
  ${system}/shared_space.cpp
  ${system}/sockets.cpp
  ${system}/thread_time.cpp
  ${system}/threads.cpp
)
target_link_libraries(weft_platform PUBLIC weft_options Threads::Threads PRIVATE $<IF:$<BOOL:${WIN32}>,ws2_32$<SEMICOLON>iphlpapi,${CMAKE_DL_LIBS}>)

if(WIN32)
  target_sources(weft_platform PRIVATE win32/wine.cpp)
endif()

add_subdirectory(program)

add_library(weft_crypto STATIC ${system}/crypto.cpp)
target_link_libraries(weft_crypto PUBLIC weft_platform PRIVATE $<IF:$<BOOL:${WIN32}>,bcrypt,weft_sodium>)

add_library(weft_children STATIC ${system}/children.cpp)
target_link_libraries(weft_children PUBLIC weft_platform weft_asio)

add_library(weft_tool_main OBJECT ${system}/tool_main.cpp)
target_link_libraries(weft_tool_main PUBLIC weft_platform)
target_link_options(weft_tool_main INTERFACE $<$<BOOL:${MINGW}>:-municode>)
