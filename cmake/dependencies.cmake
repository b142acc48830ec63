# Libraries from the system or vcpkg.
find_package(Threads REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
# It is this machine's. Run through Wine, a failing test would give status 0.
set_property(TARGET Python3::Interpreter PROPERTY CROSSCOMPILING_EMULATOR)

# weft_header_library(TARGET HEADER PACKAGE ENTRY...) finds a header-only library and links just its ENTRY files and
# folders into the build tree: naming /usr/include itself would leak the host's C library into a cross build.
function(weft_header_library target header package)
  find_path(${target}_INCLUDE_DIR ${header} PATHS /usr/include /usr/local/include NO_CMAKE_FIND_ROOT_PATH)
  if(NOT ${target}_INCLUDE_DIR)
    message(FATAL_ERROR "${header} was not found. Install ${package}, or run ./build.sh, which does.")
  endif()
  set(folder ${${target}_INCLUDE_DIR})
  if(CMAKE_CROSSCOMPILING AND CMAKE_HOST_UNIX)
    set(folder ${PROJECT_BINARY_DIR}/third-party/${target})
    file(MAKE_DIRECTORY ${folder})
    foreach(entry ${ARGN})
      file(CREATE_LINK ${${target}_INCLUDE_DIR}/${entry} ${folder}/${entry} SYMBOLIC)
    endforeach()
  endif()
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE ${folder})
endfunction()

weft_header_library(weft_asio asio.hpp "standalone Asio (libasio-dev)" asio asio.hpp)
target_compile_definitions(weft_asio INTERFACE ASIO_STANDALONE ASIO_NO_DEPRECATED)
target_link_libraries(weft_asio INTERFACE Threads::Threads $<$<BOOL:${WIN32}>:ws2_32 mswsock>)

weft_header_library(weft_toml toml++/toml.h "toml++ (libtomlplusplus-dev)" toml++)
weft_header_library(weft_cli11 CLI/CLI.hpp "CLI11 (libcli11-dev)" CLI)
weft_header_library(weft_json nlohmann/json.hpp "JSON for Modern C++ (nlohmann-json3-dev)" nlohmann)

# Linked statically and kept out of the exports, so an install needs no libsodium and cannot clash with a program's.
if(NOT WIN32)
  weft_header_library(weft_sodium sodium.h "libsodium (libsodium-dev)" sodium sodium.h)
  find_library(weft_sodium_LIBRARY libsodium.a)
  if(NOT weft_sodium_LIBRARY)
    message(FATAL_ERROR "libsodium.a was not found. Install libsodium-dev, or run ./build.sh, which does.")
  endif()
  target_link_libraries(weft_sodium INTERFACE ${weft_sodium_LIBRARY})
  target_link_options(weft_sodium INTERFACE LINKER:--exclude-libs,libsodium.a)
endif()

# The CUDA Toolkit is optional, and only its compiler and cuda.h are used. The kernels are the same for every host, so a
# cross build uses this machine's.
option(WEFT_CUDA "Take GPU buffers, if the CUDA Toolkit is found" ON)
set(WEFT_CUDA_ARCHITECTURE all-major CACHE STRING "The GPUs to compile for, as nvcc's -arch takes them")
find_program(WEFT_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin NO_CMAKE_FIND_ROOT_PATH)
set(WEFT_HAS_CUDA 0)
if(WEFT_CUDA AND WEFT_NVCC AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "s390x")
  # What is on the PATH may be a script or a link, so nvcc is asked where the rest of its toolkit lies.
  execute_process(COMMAND ${WEFT_NVCC} --dryrun -E any.cu ERROR_VARIABLE nvcc_plan OUTPUT_QUIET)
  string(REGEX MATCH "__CUDACC_VER_MAJOR__=([0-9]+)" match "${nvcc_plan}")
  if(CMAKE_MATCH_1 GREATER_EQUAL 12)
    set(WEFT_HAS_CUDA 1)
    string(REGEX MATCH "_HERE_=([^\r\n]+)" match "${nvcc_plan}")
    find_program(WEFT_BIN2C bin2c HINTS ${CMAKE_MATCH_1} NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    string(REGEX MATCH "INCLUDES=\"-I([^\"]+)" match "${nvcc_plan}")
    get_filename_component(cuda_headers "${CMAKE_MATCH_1}" REALPATH)
    find_path(weft_cuda_headers_INCLUDE_DIR cuda.h HINTS ${cuda_headers} NO_CMAKE_FIND_ROOT_PATH)
    weft_header_library(weft_cuda_headers cuda.h "the CUDA Toolkit's headers" cuda.h)
  endif()
endif()
if(NOT WEFT_HAS_CUDA)
  message(STATUS "Building without GPU buffers, which need the CUDA Toolkit 12 or later")
endif()
