// What the regular topologies share: each node has one cable to a switch. Their routes are computed, not stored.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "platform/text.hpp"
#include "sim/fabric.hpp"

namespace weft::sim {

class SwitchedFabric : public Fabric {
 public:
  std::size_t links() const final { return node_links_ + switch_links(); }

  std::string name_of(std::size_t link) const final {
    if (link >= node_links_) return name_of_switch_link(link - node_links_);
    return text(link % 2 == 0 ? "from node" : "to node", link / 2);
  }

 protected:
  explicit SwitchedFabric(const Model& model)
      : node_links_(2 * static_cast<std::size_t>(model.nodes())),
        bandwidth_(model.network.between_nodes.bandwidth),
        switch_latency_(model.network.switch_latency) {}

  Hop from_node(std::size_t node) const { return {.link = 2 * node, .bandwidth = bandwidth_}; }
  Hop to_node(std::size_t node) const { return {.link = 2 * node + 1, .bandwidth = bandwidth_, .last = true}; }
  Hop between_switches(std::size_t link, double width = 1) const {
    return {.link = node_links_ + link, .bandwidth = bandwidth_ * width, .delay = switch_latency_};
  }

 private:
  virtual std::size_t switch_links() const = 0;
  virtual std::string name_of_switch_link(std::size_t link) const = 0;

  std::size_t node_links_;
  double bandwidth_;
  Time switch_latency_;
};

// One switch is a fat tree too.
std::unique_ptr<Fabric> make_fat_tree(const Model& model, const Topology& topology);
std::unique_ptr<Fabric> make_torus(const Model& model, const Topology& topology);
std::unique_ptr<Fabric> make_dragonfly(const Model& model, const Topology& topology);

}  // namespace weft::sim
