// The switches of a group are all joined to each other, and so are the groups. A packet takes a shortest route: at most
// one link within each of the two groups, and one between them. Where two groups have several, the destination picks.
#include <algorithm>

#include "sim/divisor.hpp"
#include "sim/fabrics/switched.hpp"

namespace weft::sim {
namespace {

class Dragonfly final : public SwitchedFabric {
 public:
  Dragonfly(const Model& model, const Topology& topology)
      : SwitchedFabric(model),
        switch_nodes_(topology.sizes[0]),
        group_switches_(topology.sizes[1]),
        group_ports_(topology.sizes[1] * topology.sizes[2]),
        groups_(static_cast<std::uint32_t>(model.nodes() - 1) / switch_nodes_ / group_switches_ + 1),
        parallel_links_(group_ports_ / std::max(1U, groups_ - 1)) {}

  // `place` is one more than the switch that the packet has reached.
  Hop hop(std::uint32_t from, std::uint32_t to, std::uint32_t& place) const override {
    if (place == 0) {
      place = from / switch_nodes_ + 1;
      return from_node(from);
    }
    const std::uint32_t here = place - 1;
    std::uint32_t next = to / switch_nodes_;
    if (here == next) return to_node(to);
    const std::uint32_t group = here / group_switches_;
    if (const std::uint32_t goal = next / group_switches_; goal != group) {
      const std::uint32_t port = port_towards(group, goal, to);
      next = switch_of(group, port);
      if (next == here) {
        place = switch_of(goal, port_towards(goal, group, to)) + 1;
        return between_switches(local_links() + std::size_t{group} * group_ports_ + port);
      }
    }
    place = next + 1;
    return between_switches(std::size_t{here} * group_switches_.value() + next % group_switches_);
  }

 private:
  std::uint32_t port_towards(std::uint32_t group, std::uint32_t other, std::uint32_t to) const {
    const std::uint32_t distance = other > group ? other - group : other + groups_ - group;
    return distance - 1 + to % parallel_links_ * (groups_ - 1);
  }
  std::uint32_t switch_of(std::uint32_t group, std::uint32_t port) const {
    return group * group_switches_.value() + port % group_switches_;
  }

  std::size_t local_links() const { return std::size_t{groups_} * group_switches_.value() * group_switches_.value(); }
  std::size_t switch_links() const override { return local_links() + std::size_t{groups_} * group_ports_; }

  std::string name_of_switch_link(std::size_t link) const override {
    if (link < local_links()) {
      const auto here = static_cast<std::uint32_t>(link / group_switches_.value());
      const auto other = static_cast<std::uint32_t>(link % group_switches_.value());
      return text("from switch ", here, " to switch ", switch_of(here / group_switches_, other));
    }
    const std::size_t group = (link - local_links()) / group_ports_;
    const std::size_t distance = (link - local_links()) % group_ports_ % std::max(1U, groups_ - 1) + 1;
    return text("from group ", group, " to group ", (group + distance) % groups_);
  }

  Divisor switch_nodes_;
  Divisor group_switches_;
  std::uint32_t group_ports_;  // to other groups
  std::uint32_t groups_;       // as many as the job needs
  Divisor parallel_links_;     // between any two groups
};

}  // namespace

std::unique_ptr<Fabric> make_dragonfly(const Model& model, const Topology& topology) {
  return std::make_unique<Dragonfly>(model, topology);
}

}  // namespace weft::sim
