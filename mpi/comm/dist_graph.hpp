// Distributed graph topologies, of which each member holds only its own edges.
#pragma once

#include <span>
#include <vector>

#include "mpi/comm/topology.hpp"

namespace weft {

class Info;

class DistGraph : public Topology {
 public:
  static constexpr int constant = MPI_DIST_GRAPH;
  static constexpr const char* noun = "distributed graph";

  explicit DistGraph(bool has_weights) : Topology(constant), is_weighted(has_weights) {}

  void add_source(int rank, int weight) {
    sources.push_back(rank);
    source_weights.push_back(weight);
  }
  void add_destination(int rank, int weight) {
    destinations.push_back(rank);
    destination_weights.push_back(weight);
  }

  const bool is_weighted;
  std::vector<int> source_weights;
  std::vector<int> destination_weights;
};

// The far ends of some edges, as the program gives them.
struct EdgeEnds {
  int weight(std::size_t index) const { return is_weighted ? weights[index] : 1; }

  std::span<const int> ranks;
  std::span<const int> weights;
  bool is_weighted = false;
};

// Source i has the next degrees[i] destinations.
struct EdgeList {
  std::span<const int> sources;
  std::span<const int> degrees;
  EdgeEnds destinations;
};

Ref<Comm> dist_graph_create_adjacent(Comm& comm, const EdgeEnds& sources, const EdgeEnds& destinations,
                                     const Info& hints, int may_reorder);
Ref<Comm> dist_graph_create(Comm& comm, const EdgeList& edges, const Info& hints, int may_reorder);

// The lists are cut to the room that the program has for them.
struct EdgeRoom {
  std::span<int> ranks;
  std::span<int> weights;
};
void dist_graph_neighbors(const Comm& comm, EdgeRoom sources, EdgeRoom destinations);
void dist_graph_neighbors_count(const Comm& comm, int& sources, int& destinations, int& is_weighted);

}  // namespace weft
