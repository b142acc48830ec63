# Cross build for Linux on 64-bit Arm.
set(CMAKE_SYSTEM_PROCESSOR aarch64)
include(${CMAKE_CURRENT_LIST_DIR}/cross_linux.cmake)
