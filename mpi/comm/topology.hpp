// What the three kinds of virtual topology share: this process's neighbours. None of them reorders the ranks.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "mpi/comm/comm.hpp"

namespace weft {

// Immutable once a communicator has it, so duplicates share it.
class Topology : public Object {
 public:
  explicit Topology(int its_kind) : kind(its_kind) {}

  // What goes up a Cartesian dimension must arrive in the block for the neighbour below. With a period of 1 or 2 both
  // neighbours are one process, and messages match in order; so each dimension sends upwards first.
  int neighbor_served(int turn) const { return kind == MPI_CART ? turn ^ 1 : turn; }

  const int kind;  // MPI_CART, MPI_GRAPH or MPI_DIST_GRAPH
  // In the order of the blocks of a neighbourhood collective. They may repeat, and may be MPI_PROC_NULL.
  std::vector<int> sources;
  std::vector<int> destinations;
};

// Both fail unless `comm` has such a topology.
const Topology& any_topology_of(const Comm& comm);
template <class Kind>
const Kind& topology_of(const Comm& comm) {
  if (!comm.topology || comm.topology->kind != Kind::constant) {
    fail(MPI_ERR_TOPOLOGY, comm.label(), " has no ", Kind::noun, " topology");
  }
  return static_cast<const Kind&>(*comm.topology);
}

inline int topo_test(const Comm& comm) { return comm.topology ? comm.topology->kind : MPI_UNDEFINED; }

// This process's rank in a topology of `nodes` processes, if it is part of that.
inline std::optional<int> rank_among(const Comm& comm, int nodes) {
  return comm.rank < nodes ? std::optional(comm.rank) : std::nullopt;
}

// Collective, but sends nothing: a communicator of the first `nodes` ranks, which the others do not get.
Ref<Comm> with_topology(Comm& comm, int nodes, const Ref<Topology>& topology);

// Copies as much as there is room for.
void copy_front(std::span<const int> from, std::span<int> to);

}  // namespace weft
