# What the simulator does to the program that has loaded this library: it gives it other clocks, and runs it many times.
add_library(weft_program STATIC
  clocks.cpp
  instance_library.cpp
  instances.cpp
  sharing.cpp
  ${system}/clock_calls.cpp
  ${system}/fibers.cpp
  ${system}/imports.cpp
  ${system}/instance_library.cpp
  ${system}/instance_start.cpp
  ${system}/program_file.cpp
)
target_link_libraries(weft_program PUBLIC weft_platform PRIVATE ${CMAKE_DL_LIBS})

# Cross builds have no Boost for their processor, and switch with swapcontext.
if(NOT WIN32 AND NOT CMAKE_CROSSCOMPILING)
  set(Boost_USE_STATIC_LIBS ON)
  find_package(Boost 1.70 CONFIG REQUIRED COMPONENTS context)
  target_link_libraries(weft_program PRIVATE Boost::context)
  target_compile_definitions(weft_program PRIVATE WEFT_BOOST_CONTEXT)
endif()
