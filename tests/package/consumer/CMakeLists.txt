# A user's project, which package_test.py builds against an install.
cmake_minimum_required(VERSION 3.25)
project(Consumer C)

find_package(WeftMPI 0.1 REQUIRED)
add_executable(hello ../../../examples/hello.c)
target_link_libraries(hello PRIVATE WeftMPI::MPI)
