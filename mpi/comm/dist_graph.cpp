#include "mpi/comm/dist_graph.hpp"

#include <algorithm>
#include <cstdint>

#include "mpi/coll/driver.hpp"
#include "mpi/comm/hints.hpp"

namespace weft {
namespace {

// Each edge makes two of these, one for the process at either end.
struct HalfEdge {
  Little<std::int32_t> owner;
  Little<std::int32_t> far_end;
  Little<std::int32_t> weight;
  Little<std::int32_t> is_outgoing;
};

Buffer buffer_of(std::span<const HalfEdge> halves) { return {halves.data(), halves.size_bytes()}; }

// Brings each half to its owner. One that has d ranks to go moves 2^k ranks on in step k if d has that bit set, so no
// rank needs a table of the others, or more than two partners a step.
Task route(Round round, std::vector<HalfEdge>* held) {
  const int size = round.size();
  const int rank = round.rank();
  for (int distance = 1; distance < size; distance *= 2) {
    const auto moving = std::stable_partition(held->begin(), held->end(), [=](const HalfEdge& half) {
      return ((half.owner - rank + size) % size & distance) == 0;
    });
    const std::vector<HalfEdge> leaving(moving, held->end());
    const std::size_t staying = held->size() - leaving.size();
    const int after = (rank + distance) % size;
    const int before = (rank - distance + size) % size;
    Little<std::uint64_t> leaving_count = leaving.size();
    Little<std::uint64_t> coming_count = 0;
    round.send(Buffer::of(leaving_count), after);
    round.receive(Buffer::of(coming_count), before);
    co_await round;
    held->resize(staying + coming_count);
    if (!leaving.empty()) round.send(buffer_of(leaving), after);
    if (coming_count > 0) round.receive(buffer_of(std::span(*held).subspan(staying)), before);
    co_await round;
  }
}

std::vector<HalfEdge> halves_of(const EdgeList& edges) {
  std::vector<HalfEdge> halves;
  halves.reserve(2 * edges.destinations.ranks.size());
  std::size_t edge = 0;
  for (std::size_t index = 0; index < edges.sources.size(); ++index) {
    for (const std::size_t end = edge + edges.degrees[index]; edge < end; ++edge) {
      const int destination = edges.destinations.ranks[edge];
      halves.push_back({edges.sources[index], destination, edges.destinations.weight(edge), 1});
      halves.push_back({destination, edges.sources[index], edges.destinations.weight(edge), 0});
    }
  }
  return halves;
}

}  // namespace

Ref<Comm> dist_graph_create_adjacent(Comm& comm, const EdgeEnds& sources, const EdgeEnds& destinations,
                                     const Info& hints, int /*may_reorder*/) {
  const auto graph = make_ref<DistGraph>(sources.is_weighted || destinations.is_weighted);
  for (std::size_t edge = 0; edge < sources.ranks.size(); ++edge) {
    graph->add_source(sources.ranks[edge], sources.weight(edge));
  }
  for (std::size_t edge = 0; edge < destinations.ranks.size(); ++edge) {
    graph->add_destination(destinations.ranks[edge], destinations.weight(edge));
  }
  return with_hints(with_topology(comm, comm.size(), graph.get()), hints);
}

Ref<Comm> dist_graph_create(Comm& comm, const EdgeList& edges, const Info& hints, int /*may_reorder*/) {
  std::vector<HalfEdge> halves = halves_of(edges);
  run_collective(comm, route, &halves);
  const auto graph = make_ref<DistGraph>(edges.destinations.is_weighted);
  for (const HalfEdge& half : halves) {
    if (half.is_outgoing != 0) {
      graph->add_destination(half.far_end, half.weight);
    } else {
      graph->add_source(half.far_end, half.weight);
    }
  }
  return with_hints(with_topology(comm, comm.size(), graph.get()), hints);
}

void dist_graph_neighbors(const Comm& comm, EdgeRoom sources, EdgeRoom destinations) {
  const auto& graph = topology_of<DistGraph>(comm);
  copy_front(graph.sources, sources.ranks);
  copy_front(graph.source_weights, sources.weights);
  copy_front(graph.destinations, destinations.ranks);
  copy_front(graph.destination_weights, destinations.weights);
}

void dist_graph_neighbors_count(const Comm& comm, int& sources, int& destinations, int& is_weighted) {
  const auto& graph = topology_of<DistGraph>(comm);
  sources = static_cast<int>(graph.sources.size());
  destinations = static_cast<int>(graph.destinations.size());
  is_weighted = graph.is_weighted ? 1 : 0;
}

}  // namespace weft
