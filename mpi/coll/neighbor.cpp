#include "mpi/coll/neighbor.hpp"

#include "mpi/comm/topology.hpp"

namespace weft {
namespace {

Buffer block_for(const Buffer& own, int /*neighbor*/) { return own; }
Buffer block_for(const Blocks& out, int neighbor) { return out[neighbor]; }

template <class Outgoing>
Task exchange_with_neighbors(Round round, Outgoing out, Blocks in) {
  const Topology& topology = *round.comm().topology;
  for (int turn = 0; turn < std::ssize(topology.destinations); ++turn) {
    const int neighbor = topology.neighbor_served(turn);
    const int destination = topology.destinations[neighbor];
    if (destination != MPI_PROC_NULL) round.send(block_for(out, neighbor), destination);
  }
  for (int neighbor = 0; neighbor < std::ssize(topology.sources); ++neighbor) {
    const int source = topology.sources[neighbor];
    if (source != MPI_PROC_NULL) round.receive(in[neighbor], source);
  }
  co_await round;
}

}  // namespace

Task neighbor_allgather(const Round& round, const Buffer& own, const Blocks& in) {
  return exchange_with_neighbors(round, own, in);
}

Task neighbor_alltoall(const Round& round, const Blocks& out, const Blocks& in) {
  return exchange_with_neighbors(round, out, in);
}

}  // namespace weft
