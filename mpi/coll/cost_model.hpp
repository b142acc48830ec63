// Estimates what each algorithm of a collective would take. All its inputs are the same on every rank of a
// communicator, so all come to the same choice.
#pragma once

#include <cstddef>
#include <cstdint>

#include "mpi/coll/algorithm.hpp"

namespace weft {

// A scatter costs what a gather does.
enum class Collective : std::uint8_t {
  barrier,
  bcast,
  gather,
  allgather,
  alltoall,
  reduce,
  allreduce,
  reduce_scatter,
  scan
};
inline constexpr std::size_t collective_count = static_cast<std::size_t>(Collective::scan) + 1;

// A hardware broadcast waits for the network's receipt after so many bytes: a third of the least credit of a peer.
inline constexpr std::size_t hardware_batch_bytes = std::size_t{32} << 10;

struct Route {
  double latency = 0;               // seconds
  double bandwidth = 0;             // bytes a second
  double busy_share = 0.5;          // of the latency, for which a message keeps a rank from the next
  std::size_t eager_limit = 65536;  // a longer message waits for its receiver's answer
  bool has_wire = false;            // bytes move while the rank goes on to its next message
  double latency_growth = 0;        // these four are as in Traits
  double busy_growth = 0;
  double adapter_gap = 0;
  bool is_bus = false;
};

// Where the ranks of one collective run.
struct Machine {
  // The ranks of one node, and one rank of each.
  Machine node() const { return {.ranks = node_size, .far = near, .near = near}; }
  Machine leaders() const {
    return {.ranks = ranks / node_size, .far = far, .near = far, .has_broadcast = has_broadcast};
  }

  int ranks = 1;
  int node_size = 1;  // neighbouring ranks that share a node and its link to the network
  Route far;
  Route near;
  double crowding = 1;         // ranks that take turns on each core
  bool has_broadcast = false;  // the network can copy a packet to one rank of each node
};

// What a call asks for.
struct Load {
  bool operator==(const Load&) const = default;

  template <class... Algorithms>
  Load without(Algorithms... algorithms) const {
    return {bytes, (unfit | ... | bit(algorithms))};
  }
  bool allows(Algorithm algorithm) const { return (unfit & bit(algorithm)) == 0; }
  static std::uint32_t bit(Algorithm algorithm) { return 1U << static_cast<unsigned>(algorithm); }

  std::size_t bytes = 0;  // of one block, or of the whole vector of a broadcast or reduction
  std::uint32_t unfit = 0;
};

// The cheapest algorithm, or `forced` if the collective has it and the load allows it.
Algorithm cheapest(Collective collective, const Machine& machine, const Load& load, Algorithm forced);

}  // namespace weft
