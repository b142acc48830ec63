# One header for each service, and one source for it in posix/ and in win32/.
set(system $<IF:$<BOOL:${WIN32}>,win32,posix>)
add_library(weft_platform STATIC
  copy.cpp
  ${system}/doorbells.cpp
  ${system}/environment.cpp
  ${system}/foreign_memory.cpp
  ${system}/scheduling.cpp
  ${system}/shared_space.cpp
  ${system}/thread_time.cpp
  ${system}/sockets.cpp
)
target_link_libraries(weft_platform PUBLIC weft_options Threads::Threads)

add_library(weft_crypto STATIC ${system}/crypto.cpp)
target_link_libraries(weft_crypto PUBLIC weft_platform PRIVATE $<IF:$<BOOL:${WIN32}>,bcrypt,weft_sodium>)
