#include "sim/fabric.hpp"

namespace weft::sim {

// One switch is a tree of one level.
Fabric::Fabric(const Model& model) : model_(model) {
  const Topology& topology = model.network.topology;
  const auto nodes = static_cast<std::size_t>(model.nodes());
  const std::size_t arity = topology.shape == Topology::Shape::fat_tree ? topology.arity : nodes;
  for (std::size_t size = 1; size < nodes; size *= arity) subtree_sizes_.push_back(size);
}

Fabric::Hop Fabric::hop(int from, int to, std::size_t index) const {
  if (!model_.share_node(from, to)) return tree_hop(model_.node_of(from), model_.node_of(to), index);
  // Within a node, a rank copies one packet out and one packet in at a time.
  if (index == 0) return {.link = 2 * static_cast<std::size_t>(from)};
  return {.link = 2 * static_cast<std::size_t>(to) + 1, .last = true};
}

// Up to the lowest switch above both nodes, then down. The destination picks the way up ("d mod k" routing),
// and so has one link on each level down to itself.
Fabric::Hop Fabric::tree_hop(std::size_t from_node, std::size_t to_node, std::size_t index) const {
  std::size_t height = 0;
  for (const std::size_t size : subtree_sizes_) height += from_node / size != to_node / size ? 1 : 0;

  const bool up = index < height;
  const std::size_t level = up ? index : 2 * height - 1 - index;
  const std::size_t size = subtree_sizes_[level];
  const std::size_t within_level = up ? from_node / size * size + to_node % size : to_node;
  return {.link = rank_links() + (2 * level + (up ? 0 : 1)) * links_per_level() + within_level,
          // The path's latency already covers one switch.
          .delay = index < 2 ? Time(0) : model_.network.switch_latency,
          .last = !up && level == 0};
}

}  // namespace weft::sim
