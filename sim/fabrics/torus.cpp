// Each node has a switch, joined to its neighbours along every side. A packet goes the shorter way round one side after
// another. Nodes are numbered with the last side changing fastest, as MPI_Cart_create numbers ranks.
#include <vector>

#include "sim/divisor.hpp"
#include "sim/fabrics/switched.hpp"

namespace weft::sim {
namespace {

class Torus final : public SwitchedFabric {
 public:
  Torus(const Model& model, const Topology& topology) : SwitchedFabric(model) {
    for (std::size_t i = topology.size_count; i-- != 0;) {
      const auto length = static_cast<std::uint32_t>(topology.sizes[i]);
      sides_.push_back({Divisor(switches_), Divisor(length)});
      switches_ *= length;
    }
  }

  // `place` is one more than the switch that the packet has reached.
  Hop hop(std::uint32_t from, std::uint32_t to, std::uint32_t& place) const override {
    if (place == 0) {
      place = from + 1;
      return from_node(from);
    }
    const std::uint32_t here = place - 1;
    if (here == to) return to_node(to);
    std::size_t index = 0;
    while (sides_[index].position(here) == sides_[index].position(to)) ++index;
    const Side& side = sides_[index];
    const std::uint32_t length = side.length.value();
    const std::uint32_t ahead = (side.position(to) + length - side.position(here)) % side.length;
    // Half of those who could go either way go each way.
    const bool backwards = 2 * ahead == length ? side.position(to) % 2 != 0 : 2 * ahead > length;
    place = side.neighbour(here, backwards) + 1;
    return between_switches(2 * (here * sides_.size() + index) + (backwards ? 1 : 0));
  }

 private:
  struct Side {
    std::uint32_t position(std::uint32_t node) const { return node / stride % length; }
    std::uint32_t neighbour(std::uint32_t node, bool backwards) const {
      const std::uint32_t next = (position(node) + (backwards ? length.value() - 1 : 1)) % length;
      return node + (next - position(node)) * stride.value();
    }

    Divisor stride;
    Divisor length;
  };

  std::size_t switch_links() const override { return 2 * sides_.size() * switches_; }

  std::string name_of_switch_link(std::size_t link) const override {
    const auto here = static_cast<std::uint32_t>(link / 2 / sides_.size());
    return text("from switch ", here, " to switch ", sides_[link / 2 % sides_.size()].neighbour(here, link % 2 != 0));
  }

  std::vector<Side> sides_;
  std::uint32_t switches_ = 1;
};

}  // namespace

std::unique_ptr<Fabric> make_torus(const Model& model, const Topology& topology) {
  return std::make_unique<Torus>(model, topology);
}

}  // namespace weft::sim
