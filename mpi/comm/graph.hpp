// Graph topologies, of which every member holds all nodes and edges.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mpi/comm/topology.hpp"

namespace weft {

// The neighbours of node i are the edges from ends[i - 1] up to ends[i].
struct Adjacency {
  int nodes() const { return static_cast<int>(ends.size()); }
  std::span<const int> neighbors_of(int node) const {
    return std::span(edges).first(ends[node]).subspan(node == 0 ? 0 : ends[node - 1]);
  }

  std::vector<int> ends;
  std::vector<int> edges;
};

class Graph : public Topology {
 public:
  static constexpr int constant = MPI_GRAPH;
  static constexpr const char* noun = "graph";

  Graph(const Adjacency& its_adjacency, int rank);

  const Adjacency adjacency;
};

Ref<Comm> graph_create(Comm& comm, const Adjacency& adjacency, int may_reorder);
inline std::optional<int> graph_map(const Comm& comm, const Adjacency& adjacency) {
  return rank_among(comm, adjacency.nodes());
}

void graphdims_get(const Comm& comm, int& nodes, int& edges);
std::size_t graph_neighbors_count(const Comm& comm, int rank);

// The lists are cut to the room that the program has for them.
struct GraphRoom {
  std::span<int> ends;
  std::span<int> edges;
};
void graph_get(const Comm& comm, GraphRoom room);
void graph_neighbors(const Comm& comm, int rank, std::span<int> neighbors);

}  // namespace weft
