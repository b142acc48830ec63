// The links between the nodes of a simulated machine, and the route that a packet takes over them. There is one
// Fabric for each topology, in sim/fabrics.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "sim/model.hpp"
#include "sim/shared_arrays.hpp"

namespace weft::sim {

struct Hop {
  std::size_t link = 0;
  double bandwidth = 0;
  Time delay{};  // beyond the path's latency, which covers one switch
  bool last = false;
};

class Fabric {
 public:
  virtual ~Fabric() = default;

  // Each direction of a cable is a link of its own.
  virtual std::size_t links() const = 0;
  virtual std::string name_of(std::size_t link) const = 0;

  // The next step of the one route between two nodes; one route keeps their packets in order. `place` starts at 0, and
  // is the fabric's note of how far the packet has come.
  virtual Hop hop(std::uint32_t from, std::uint32_t to, std::uint32_t& place) const = 0;
};

// Throws if the job does not fit the topology.
std::unique_ptr<Fabric> make_fabric(const Model& model, SharedArrays& arrays);

}  // namespace weft::sim
