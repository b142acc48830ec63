// Routes through a network whose cables are given one by one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "sim/fabric.hpp"

namespace weft::sim {

// The best way from one vertex to another: the fewest cables, then the least latency, then the most bandwidth. The way
// back is as good.
struct GraphRoute {
  static constexpr int unreachable = std::numeric_limits<int>::max();

  int cables = unreachable;
  Time latency{};        // of those cables
  double bandwidth = 0;  // of the slowest
  std::uint16_t first_cable = 0;
};

// From every vertex.
std::vector<GraphRoute> routes_to(const Graph& graph, std::size_t goal);

std::unique_ptr<Fabric> make_graph(const Model& model, SharedArrays& arrays);

}  // namespace weft::sim
