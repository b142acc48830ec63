// A packet goes up to the lowest switch above both nodes, then down. The destination picks the way up ("d mod k"
// routing), and so has one link on each level down to itself.
#include <algorithm>
#include <vector>

#include "sim/divisor.hpp"
#include "sim/fabrics/switched.hpp"

namespace weft::sim {
namespace {

class FatTree final : public SwitchedFabric {
 public:
  FatTree(const Model& model, const Topology& topology) : SwitchedFabric(model) {
    if (topology.shape != Topology::Shape::fat_tree) return;
    const std::uint64_t arity = topology.sizes[0];
    const std::uint64_t nodes = model.nodes();
    // A ratio that gives no whole number of uplinks is met by their width.
    const double capacity = static_cast<double>(arity) / topology.oversubscription;
    auto uplinks = std::max<std::uint64_t>(1, static_cast<std::uint64_t>(capacity));
    width_ = capacity / static_cast<double>(uplinks);
    for (std::uint64_t size = arity; size < nodes; size *= arity, uplinks *= arity) {
      levels_.push_back(
          {Divisor(static_cast<std::uint32_t>(size)), Divisor(static_cast<std::uint32_t>(uplinks)), links_});
      links_ += 2 * ((nodes + size - 1) / size) * uplinks;
    }
  }

  // On the way up `place` is one more than the next level, and on the way down it is that level with a mark.
  Hop hop(std::uint32_t from, std::uint32_t to, std::uint32_t& place) const override {
    if (place == 0) {
      place = 1;
      return from_node(from);
    }
    if (place < descending) {
      const std::uint32_t level = place - 1;
      if (level < levels_.size() && from / levels_[level].nodes != to / levels_[level].nodes) {
        ++place;
        return between_switches(levels_[level].uplink(from, to), width_);
      }
      place = descending + level;
    }
    if (place == descending) return to_node(to);
    --place;
    return between_switches(levels_[place - descending].uplink(to, to) + 1, width_);
  }

 private:
  static constexpr std::uint32_t descending = 256;

  // The cables that leave the subtrees of one size. Each has its way up and then its way down.
  struct Level {
    std::size_t uplink(std::uint32_t below, std::uint32_t to) const {
      return first_link + 2 * (std::size_t{below / nodes} * uplinks.value() + to % uplinks);
    }

    Divisor nodes;
    Divisor uplinks;
    std::size_t first_link;
  };

  std::size_t switch_links() const override { return links_; }

  std::string name_of_switch_link(std::size_t link) const override {
    const Level& level = *(std::ranges::upper_bound(levels_, link, {}, &Level::first_link) - 1);
    const auto cable = static_cast<std::uint32_t>((link - level.first_link) / 2);
    const std::size_t first = std::size_t{cable / level.uplinks} * level.nodes.value();
    return text(link % 2 == 0 ? "uplink " : "downlink ", cable % level.uplinks, " of nodes ", first, '-',
                first + level.nodes.value() - 1);
  }

  std::vector<Level> levels_;
  std::size_t links_ = 0;
  double width_ = 1;
};

}  // namespace

std::unique_ptr<Fabric> make_fat_tree(const Model& model, const Topology& topology) {
  return std::make_unique<FatTree>(model, topology);
}

}  // namespace weft::sim
