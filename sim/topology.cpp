#include "sim/topology.hpp"

#include <limits>
#include <stdexcept>

#include "platform/text.hpp"

namespace weft::sim {
namespace {

using enum Topology::Shape;

// Half the ports of the common 36-port switch.
constexpr int usual_arity = 18;

std::int64_t capacity(const Topology& topology) {
  const auto& sizes = topology.sizes;
  std::int64_t nodes = 1;
  if (topology.shape == torus) {
    for (std::size_t i = 0; i < topology.size_count; ++i) nodes *= sizes[i];
    return nodes;
  }
  if (topology.shape == dragonfly) return nodes * sizes[0] * sizes[1] * (sizes[1] * sizes[2] + 1);
  return std::numeric_limits<int>::max();
}

void choose_sizes(Topology& topology, int nodes) {
  auto& sizes = topology.sizes;
  if (topology.shape == fat_tree) {
    sizes = {usual_arity};
    topology.size_count = 1;
  } else if (topology.shape == torus) {
    sizes = {1, 1, 1};
    topology.size_count = 3;
    for (std::size_t side = 0; capacity(topology) < nodes; ++side) ++sizes[side % 3];
  } else if (topology.shape == dragonfly) {
    // These proportions load all three kinds of link alike.
    topology.size_count = 3;
    for (int size = 1; capacity(topology) < nodes; ++size) sizes = {size, 2 * size, size};
  }
}

}  // namespace

Topology Topology::for_nodes(int nodes) const {
  Topology sized = *this;
  if (size_count == 0) choose_sizes(sized, nodes);
  check_room(capacity(sized), nodes);
  return sized;
}

int Topology::further_switches(int nodes) const {
  int switches = shape == dragonfly ? 3 : 0;
  if (shape == torus) {
    for (const int side : sizes) switches += side / 2;
  } else if (shape == fat_tree) {
    for (std::int64_t below = sizes[0]; below < nodes; below *= sizes[0]) switches += 2;
  }
  return switches;
}

void check_room(std::int64_t capacity, int nodes) {
  if (nodes <= capacity) return;
  throw std::runtime_error(text("the job needs ", nodes, " nodes, but the network's topology has only ", capacity,
                                "; give a larger one, or put more ranks on each node with -ppn"));
}

}  // namespace weft::sim
