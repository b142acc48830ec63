// The shape of a simulated network, as plain data.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sim/time.hpp"

namespace weft::sim {

// Nodes, switches and cables, each given by itself.
struct Graph {
  static constexpr std::size_t max_vertices = 1024;
  static constexpr std::size_t max_cables = 2048;

  struct Vertex {
    std::array<char, 23> name{};
    bool is_bus = false;
    double speed = 1;
  };

  struct Cable {
    std::array<std::uint16_t, 2> ends{};
    double bandwidth = 0;
    Time latency{};
  };

  std::span<const Cable> cables_in_use() const { return {cables.data(), cable_count}; }

  int node_count = 0;  // the nodes come first among the vertices
  std::size_t vertex_count = 0;
  std::size_t cable_count = 0;
  std::array<Vertex, max_vertices> vertices{};
  std::array<Cable, max_cables> cables{};
};

struct Topology {
  enum class Shape : std::uint8_t { one_switch, bus, fat_tree, torus, dragonfly, graph };

  static constexpr std::size_t max_sizes = 6;

  // The same, with the sizes chosen if none were given. Throws if that many nodes do not fit.
  Topology for_nodes(int nodes) const;
  // On the longest route, after the first. The sizes must be known, and the shape no graph.
  int further_switches(int nodes) const;

  Shape shape = Shape::one_switch;
  // Of a fat tree, the links down from a switch. Of a torus, each side. Of a dragonfly, the nodes of a switch, the
  // switches of a group, and a switch's links to other groups.
  std::array<int, max_sizes> sizes{};
  std::size_t size_count = 0;
  double oversubscription = 1;  // of a fat tree's lowest switches
};

// Throws if a topology of this capacity is too small.
void check_room(std::int64_t capacity, int nodes);

}  // namespace weft::sim
