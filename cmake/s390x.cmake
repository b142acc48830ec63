# Cross build for Linux on IBM Z, which is big-endian.
set(CMAKE_SYSTEM_PROCESSOR s390x)
include(${CMAKE_CURRENT_LIST_DIR}/cross_linux.cmake)
