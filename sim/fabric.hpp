// The links of a simulated machine, and the route that a packet takes over them. Routes are computed, not stored.
#pragma once

#include <cstddef>
#include <vector>

#include "sim/model.hpp"

namespace weft::sim {

class Fabric {
 public:
  struct Hop {
    std::size_t link = 0;
    Time delay{};  // of the switch before this link
    bool last = false;
  };

  explicit Fabric(const Model& model);

  // Each direction of a cable is a link of its own.
  std::size_t links() const { return rank_links() + 2 * subtree_sizes_.size() * links_per_level(); }

  // Step `index` of the one route between two ranks. One route keeps their packets in order.
  Hop hop(int from, int to, std::size_t index) const;

 private:
  std::size_t rank_links() const { return 2 * static_cast<std::size_t>(model_.ranks); }
  // The last subtree may be partly empty, but its links are numbered as if it were full.
  std::size_t links_per_level() const { return 2 * static_cast<std::size_t>(model_.nodes()); }
  Hop tree_hop(std::size_t from_node, std::size_t to_node, std::size_t index) const;

  const Model& model_;
  std::vector<std::size_t> subtree_sizes_;  // the nodes below a link of each level, from the nodes' own links up
};

}  // namespace weft::sim
