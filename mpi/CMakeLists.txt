# mpi.h, the entry points and the export lists come from the API table.
file(GLOB chapters CONFIGURE_DEPENDS api/table/*.txt)
file(GLOB generator CONFIGURE_DEPENDS api/generator/*.py)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(header ${PROJECT_BINARY_DIR}/include/mpi.h)
list(TRANSFORM chapters REPLACE ".*/(.*)\\.txt" "${generated}/\\1.cpp" OUTPUT_VARIABLE entry_points)
list(APPEND entry_points ${generated}/openshmem.cpp)
set(shmem_headers ${PROJECT_BINARY_DIR}/include/shmem.h ${PROJECT_BINARY_DIR}/include/pshmem.h)
add_custom_command(
  OUTPUT ${generated}/stamp
  BYPRODUCTS ${header} ${shmem_headers} ${entry_points} ${generated}/handle_names.inc ${generated}/error_names.inc
    ${generated}/exports.def ${generated}/exports.map
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/api/generator/generate.py ${header} ${generated}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
  DEPENDS ${chapters} ${generator} api/constants.txt api/mpi.h.in api/legacy.h.in api/mpi-ext.h.in check/hooks.txt
    shmem/table.txt shmem/shmem.h.in shmem/pshmem.h.in
  COMMENT "Generating mpi.h and the entry points")
configure_file(api/mpi-ext.h.in ${PROJECT_BINARY_DIR}/include/mpi-ext.h @ONLY)
add_custom_target(weft_generated DEPENDS ${generated}/stamp)

# The MPI layer without its C interface, which is how the unit tests link it.
file(GLOB sources CONFIGURE_DEPENDS check/*.cpp coll/*.cpp comm/*.cpp core/*.cpp datatype/*.cpp dynamic/*.cpp
  explain/*.cpp p2p/*.cpp record/*.cpp rma/*.cpp tool/*.cpp)
add_library(weft_mpi STATIC ${sources})
add_dependencies(weft_mpi weft_generated)
target_include_directories(weft_mpi PUBLIC ${PROJECT_BINARY_DIR}/include PRIVATE ${generated})
target_link_libraries(weft_mpi PUBLIC weft_devices PRIVATE weft_sim)

if(WEFT_HAS_CUDA)
  # Fused multiply-adds would round otherwise than the host does.
  add_custom_command(
    OUTPUT ${generated}/kernels.c
    COMMAND ${WEFT_NVCC} -fatbin -std=c++20 --expt-relaxed-constexpr --fmad=false -arch=${WEFT_CUDA_ARCHITECTURE}
      -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/gpu/kernels.cu -o ${generated}/kernels.fatbin
    COMMAND ${WEFT_BIN2C} --const --type longlong --padd 0 --name weft_kernels ${generated}/kernels.fatbin > ${generated}/kernels.c
    DEPENDS gpu/kernels.cu gpu/work.hpp datatype/arithmetic.hpp datatype/element.hpp
    COMMENT "Compiling the CUDA kernels")
  target_sources(weft_mpi PRIVATE gpu/cuda_gpu.cpp gpu/cuda_lane.cpp gpu/locate.cpp gpu/program.cpp)
  add_library(weft_kernels STATIC ${generated}/kernels.c)
  add_dependencies(weft_kernels weft_generated)
  target_link_libraries(weft_mpi PRIVATE weft_cuda weft_kernels)
else()
  target_sources(weft_mpi PRIVATE gpu/without_cuda.cpp)
endif()

file(GLOB checks CONFIGURE_DEPENDS api/*.cpp shmem/*.cpp)
add_library(mpi_abi SHARED ${checks} ${entry_points})
add_dependencies(mpi_abi weft_generated)
target_link_libraries(mpi_abi PRIVATE weft_mpi weft_sim weft_self_contained)
target_include_directories(mpi_abi INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
set_target_properties(mpi_abi PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(WIN32)
  target_sources(mpi_abi PRIVATE ${generated}/exports.def)
  set_target_properties(mpi_abi PROPERTIES PREFIX "")
else()
  # The standard fixes the version in the library's name.
  set_target_properties(mpi_abi PROPERTIES SOVERSION 1 LINK_DEPENDS ${generated}/exports.map)
  target_link_options(mpi_abi PRIVATE -Xlinker --version-script=${generated}/exports.map LINKER:--no-undefined)
endif()

install(TARGETS mpi_abi EXPORT WeftMPI RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(FILES ${header} ${shmem_headers} ${PROJECT_BINARY_DIR}/include/mpi-ext.h DESTINATION include)
