# Jobs on several hosts. Here the hosts are agents on loopback; .ci/rigs.sh runs the suites that need root.
add_executable(cluster_scenes scenes.c)
target_link_libraries(cluster_scenes PRIVATE mpi_abi)
target_compile_options(cluster_scenes PRIVATE $<IF:$<BOOL:${MSVC}>,/Z7,-g>)

add_custom_target(cluster_programs)
add_dependencies(cluster_programs cluster_scenes job_tests launcher_probe mpiexec rma_tests weft)

# An emulator of another processor does not pass itself on to children, as Wine does.
if(WIN32 OR NOT CMAKE_CROSSCOMPILING)
  add_test(NAME cluster COMMAND Python3::Interpreter -B -m unittest test_loopback
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(variables PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/launcher
    TEST_MPIEXEC=$<TARGET_FILE:mpiexec> TEST_EMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR})
  set_tests_properties(cluster PROPERTIES LABELS launcher TIMEOUT 600 ENVIRONMENT "${variables}")
endif()
