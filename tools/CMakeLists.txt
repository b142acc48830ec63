function(weft_tool name)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${ARGN} weft_tool_main weft_self_contained)
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

add_subdirectory(report)

# The parts of mpiexec that start no process, for the unit tests.
add_library(weft_launch STATIC
  mpiexec/config_file.cpp
  mpiexec/exchange.cpp
  mpiexec/frames.cpp
  mpiexec/host_list.cpp
  mpiexec/line_merger.cpp
  mpiexec/options.cpp
  mpiexec/output_splitter.cpp
  mpiexec/placement.cpp
  mpiexec/plan.cpp
  mpiexec/remote_shell.cpp
  mpiexec/roll_call.cpp
)
target_link_libraries(weft_launch PUBLIC weft_bootstrap)

add_library(weft_mpiexec STATIC
  mpiexec/agent.cpp
  mpiexec/branches.cpp
  mpiexec/cluster.cpp
  mpiexec/diagnosis.cpp
  mpiexec/doctor.cpp
  mpiexec/examiner.cpp
  mpiexec/hosting.cpp
  mpiexec/invitation.cpp
  mpiexec/launcher.cpp
  mpiexec/local_streams.cpp
  mpiexec/main.cpp
  mpiexec/outlet.cpp
  mpiexec/report_request.cpp
)
target_link_libraries(weft_mpiexec PUBLIC weft_launch weft_children weft_report weft_sim_launch weft_tcp)
weft_tool(mpiexec weft_mpiexec)
weft_tool(mpirun weft_mpiexec)
weft_tool(oshrun weft_mpiexec)

add_library(weft_wrapper STATIC wrappers/wrapper.cpp)
target_link_libraries(weft_wrapper PUBLIC weft_bootstrap)

# An install moves between machines, so a wrapper runs the system's usual compiler and not the one that built it.
function(weft_wrapper name setting posix_compiler mingw_compiler)
  weft_tool(${name} weft_wrapper)
  target_sources(${name} PRIVATE wrappers/main.cpp)
  string(TOLOWER ${CMAKE_SYSTEM_PROCESSOR}-${CMAKE_SYSTEM_NAME} target)
  target_compile_definitions(${name} PRIVATE
    WEFT_WRAPPER_SETTING=${setting}
    WEFT_WRAPPER_COMPILER="$<IF:$<BOOL:${MSVC}>,cl,$<IF:$<BOOL:${MINGW}>,${mingw_compiler},${posix_compiler}>>"
    WEFT_TARGET="${target}"
    WEFT_IMPORT_LIBRARY="${CMAKE_IMPORT_LIBRARY_PREFIX}mpi_abi${CMAKE_IMPORT_LIBRARY_SUFFIX}"
  )
endfunction()

weft_wrapper(mpicc cc cc gcc)
weft_wrapper(mpicxx cxx c++ g++)
weft_wrapper(oshcc cc cc gcc)
weft_wrapper(oshc++ cxx c++ g++)

weft_tool(weft weft_bootstrap weft_cli11 weft_sim_fit)
target_sources(weft PRIVATE
  weft/doctor.cpp
  weft/fit.cpp
  weft/info.cpp
  weft/line_plot.cpp
  weft/main.cpp
  weft/nets.cpp
  weft/sweep.cpp
  weft/sweep_report.cpp
)
