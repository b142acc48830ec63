# Compiler settings that every Weft target shares.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the shape of an install, so the wrappers and mpiexec work from either.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(WEFT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

add_library(weft_options INTERFACE)
target_include_directories(weft_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(weft_options INTERFACE WEFT_VERSION="${PROJECT_VERSION}")

if(WIN32)
  target_compile_definitions(weft_options INTERFACE _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX UNICODE _UNICODE)
endif()

if(MSVC)
  target_compile_options(weft_options INTERFACE /W3 /utf-8 /permissive-)
else()
  target_compile_options(weft_options INTERFACE -Wall -Wextra -Wshadow -ffunction-sections -fdata-sections)
  # Joining narrow fields into one wide load stalls until the stores that made them have left the core.
  target_compile_options(weft_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # It sees overlapping copies in plain string concatenation.
    target_compile_options(weft_options INTERFACE -Wno-restrict)
  endif()
endif()

if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC spills 32-byte vectors with aligned moves, to a stack that Windows aligns to only 16.
  target_compile_options(weft_options INTERFACE -Wa,-muse-unaligned-vector-move)
endif()

if(WEFT_SANITIZE)
  add_compile_options(-fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WEFT_SANITIZE})
  # GCC warns at every fence, Asio's too, because ThreadSanitizer does not model them. That cannot hide a race.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
endif()

# For what users run. Carrying the C++ runtime inside halves the time and memory that a rank takes to start,
# and lets an install move to a machine with another one.
add_library(weft_self_contained INTERFACE)
if(MINGW)
  target_link_options(weft_self_contained INTERFACE -static LINKER:--gc-sections)
elseif(LINUX AND NOT WEFT_SANITIZE)
  target_link_options(weft_self_contained INTERFACE -static-libstdc++ -static-libgcc LINKER:--gc-sections,--as-needed)
endif()
