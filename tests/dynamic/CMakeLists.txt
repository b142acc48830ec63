# Jobs that start and meet other jobs, driven by the launcher's test harness.
add_executable(dynamic_scenes scenes.cpp)
target_link_libraries(dynamic_scenes PRIVATE mpi_abi weft_options weft_asio weft_self_contained)
add_dependencies(dynamic_scenes mpiexec)

# An emulator of another processor does not pass itself on to children, as Wine does.
if(WIN32 OR NOT CMAKE_CROSSCOMPILING)
  foreach(device shm tcp)
    add_test(NAME dynamic.${device} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_dynamic.py)
    set(variables WEFT_DEVICE=${device} PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/launcher
      TEST_MPIEXEC=$<TARGET_FILE:mpiexec> TEST_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR})
    set_tests_properties(dynamic.${device} PROPERTIES LABELS dynamic TIMEOUT 600 ENVIRONMENT "${variables}")
  endforeach()
endif()
