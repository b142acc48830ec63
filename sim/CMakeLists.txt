# What runs in the ranks.
add_library(weft_sim STATIC
  adapter.cpp
  arena.cpp
  endpoint.cpp
  engine.cpp
  engine_adapters.cpp
  event_log.cpp
  event_queue.cpp
  fabric.cpp
  fabrics/dragonfly.cpp
  fabrics/fat_tree.cpp
  fabrics/graph.cpp
  fabrics/torus.cpp
  fiber_host.cpp
  links.cpp
  lookout.cpp
  model.cpp
  port.cpp
  process_host.cpp
  program_time.cpp
  takeover.cpp
  topology.cpp
  world.cpp
)
target_link_libraries(weft_sim PUBLIC weft_bootstrap weft_program)

set(embedded_networks "")
foreach(name cs2 atm atm-unet eth-10m eth-100m eth-1g eth-10g roce-25g ib-qdr ib-fdr ib-edr ib-hdr ib-ndr ideal)
  file(READ networks/${name}.toml toml)
  string(APPEND embedded_networks "      {\"${name}\", R\"toml(${toml})toml\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS networks/${name}.toml)
endforeach()
configure_file(built_in_networks.cpp.in built_in_networks.cpp @ONLY)

# What runs in the launcher. Parsing stays here, so the MPI library does not carry it.
add_library(weft_sim_launch STATIC
  ${CMAKE_CURRENT_BINARY_DIR}/built_in_networks.cpp
  network_file.cpp
  network_keys.cpp
  quantity.cpp
  simulation.cpp
  topology_keys.cpp
)
target_link_libraries(weft_sim_launch PUBLIC weft_sim PRIVATE weft_toml)

# What runs in `weft fit`.
add_library(weft_sim_fit STATIC fit/benchmarks.cpp fit/cells.cpp fit/fit.cpp fit/fitted_file.cpp fit/tables.cpp fit/words.cpp)
target_link_libraries(weft_sim_fit PUBLIC weft_sim_launch)
