// Reads the keys that give a network its shape.
#pragma once

#include <string_view>

#include "sim/setting.hpp"
#include "sim/topology.hpp"

namespace weft::sim {

// As in "fat-tree:4" or "torus:8x8". A bad one throws its cause.
Topology parse_topology(std::string_view written);
// As in "3" or "3:1".
double parse_oversubscription(std::string_view written);

// The lists of the table `graph`; null for one that is not given.
struct GraphLists {
  const Setting* nodes = nullptr;
  const Setting* switches = nullptr;
  const Setting* buses = nullptr;
  const Setting* links = nullptr;
};

// `bandwidth` is for the links that give none.
void read_graph(const GraphLists& lists, double bandwidth, Graph& graph);

}  // namespace weft::sim
