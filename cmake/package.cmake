# Lets CMake and pkg-config find an install. Both files locate it from where they lie, so it can be moved.
include(CMakePackageConfigHelpers)

set_target_properties(mpi_abi PROPERTIES EXPORT_NAME MPI)
add_library(WeftMPI::MPI ALIAS mpi_abi)
install(EXPORT WeftMPI NAMESPACE WeftMPI:: FILE WeftMPIConfig.cmake DESTINATION lib/cmake/WeftMPI)
write_basic_package_version_file(WeftMPIConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/WeftMPIConfigVersion.cmake DESTINATION lib/cmake/WeftMPI)

if(NOT WIN32)
  set(run_path [[-Wl,-rpath,${libdir}]])
endif()
configure_file(cmake/weft-mpi.pc.in weft-mpi.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/weft-mpi.pc DESTINATION lib/pkgconfig)
