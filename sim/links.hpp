// How packets cross the links of a simulated machine, and queue where their routes meet.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/divisor.hpp"
#include "sim/fabric.hpp"
#include "sim/link_load.hpp"
#include "sim/model.hpp"
#include "sim/shared_arrays.hpp"

namespace weft::sim {

// How far a packet has come. A new packet gives only its size.
struct Transit {
  std::uint32_t bytes = 0;
  std::uint32_t place = 0;  // on its route, as the fabric counts
  Time tail{};              // when its end leaves the links so far
  Time delay{};             // of the switches and cables so far
};

class Links {
 public:
  struct Progress {
    Time time{};  // of the arrival, or of the next call of cross()
    bool arrived = false;
  };

  // Throws if the job does not fit the topology.
  Links(const Model& model, SharedArrays& arrays);

  // Takes a packet between two ranks as far as it gets at `now`. Calls come in time order. Packets between the same
  // two ranks arrive in the order of their first calls.
  Progress cross(Transit& transit, int from, int to, Time now);

  // When the copies of a broadcast reach ranks on other nodes. The switches make them, so it takes no link twice.
  std::vector<Time> cross_to_all(std::uint64_t bytes, int from, std::span<const int> to, Time now);

  // Of the links that have been busy at all, the busiest first. Only the first `named` get their names.
  std::vector<LinkLoad> loads(std::size_t named) const;

 private:
  struct Link {
    // Returns when the packet starts on it.
    Time take(Time now, Time wire_time);

    Time free_at;
    Time busy;
  };

  Hop hop_within_node(int from, int to, std::uint32_t& place) const;
  std::string name_of(std::size_t link) const;

  const Model& model_;
  Divisor ranks_per_node_;
  std::unique_ptr<Fabric> fabric_;
  // After the fabric's links come an adapter and a memory for each node, and a way out and a way in for each rank.
  std::size_t first_adapter_;
  std::size_t first_memory_;
  std::size_t first_rank_link_;
  std::span<Link> links_;
};

}  // namespace weft::sim
