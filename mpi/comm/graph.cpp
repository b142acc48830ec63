#include "mpi/comm/graph.hpp"

namespace weft {
namespace {

const Adjacency& adjacency_of(const Comm& comm) { return topology_of<Graph>(comm).adjacency; }

}  // namespace

Graph::Graph(const Adjacency& its_adjacency, int rank) : Topology(constant), adjacency(its_adjacency) {
  if (rank >= adjacency.nodes()) return;
  const std::span<const int> neighbors = adjacency.neighbors_of(rank);
  sources.assign(neighbors.begin(), neighbors.end());
  destinations = sources;
}

Ref<Comm> graph_create(Comm& comm, const Adjacency& adjacency, int /*may_reorder*/) {
  return with_topology(comm, adjacency.nodes(), make_ref<Graph>(adjacency, comm.rank).get());
}

void graphdims_get(const Comm& comm, int& nodes, int& edges) {
  nodes = adjacency_of(comm).nodes();
  edges = adjacency_of(comm).ends.back();
}

std::size_t graph_neighbors_count(const Comm& comm, int rank) { return adjacency_of(comm).neighbors_of(rank).size(); }

void graph_get(const Comm& comm, GraphRoom room) {
  copy_front(adjacency_of(comm).ends, room.ends);
  copy_front(adjacency_of(comm).edges, room.edges);
}

void graph_neighbors(const Comm& comm, int rank, std::span<int> neighbors) {
  copy_front(adjacency_of(comm).neighbors_of(rank), neighbors);
}

}  // namespace weft
