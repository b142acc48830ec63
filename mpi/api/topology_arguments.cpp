#include "mpi/api/topology_arguments.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>

namespace weft::arg {
namespace {

std::span<const int> at_least(Process& process, IntArray array, std::size_t length, int least, int error_class) {
  const std::span<const int> values = array_of(process, array, length);
  for (std::size_t index = 0; index < length; ++index) {
    if (values[index] < least) {
      fail(error_class, array.name, '[', index, "] is ", values[index], ", but it must be ", least, " or more");
    }
  }
  return values;
}

EdgeEnds weighted(Process& process, std::span<const int> ranks, IntArray weights) {
  if (weights.value == MPI_UNWEIGHTED) return {ranks, {}, false};
  if (weights.value == MPI_WEIGHTS_EMPTY && !ranks.empty()) {
    fail(MPI_ERR_ARG, weights.name, " is MPI_WEIGHTS_EMPTY, but there are ", ranks.size(), " edges");
  }
  return {ranks, at_least(process, weights, ranks.size(), 0, MPI_ERR_ARG), true};
}

}  // namespace

std::vector<Dimension> grid(Process& process, Named<int> count, IntArray sizes, IntArray periods, const Comm& comm) {
  std::vector<Dimension> dimensions;
  std::int64_t nodes = 1;
  for (const int size : at_least(process, sizes, not_negative(count, MPI_ERR_DIMS), 1, MPI_ERR_DIMS)) {
    nodes *= size;
    if (nodes > comm.size()) {
      fail(MPI_ERR_DIMS, "the product of ", sizes.name, " is ", nodes, " or more, but the size of ", comm.label(),
           " is ", comm.size());
    }
    dimensions.push_back({size, pointer(process, periods)[dimensions.size()] != 0});
  }
  return dimensions;
}

std::span<int> grid_sizes(Process& process, Named<int> count, Named<int*> sizes) {
  return array_of(process, sizes, not_negative(count, MPI_ERR_DIMS));
}

const Dimension& direction(Process& /*process*/, Named<int> axis, const Comm& comm) {
  const std::vector<Dimension>& dimensions = topology_of<Cartesian>(comm).dimensions;
  if (not_negative(axis, MPI_ERR_DIMS) >= dimensions.size()) {
    fail(MPI_ERR_DIMS, axis.name, " is ", axis.value, ", but it must be less than the number of dimensions, ",
         dimensions.size());
  }
  return dimensions[axis.value];
}

int room_for_dimensions(Process& /*process*/, Named<int> room, const Comm& comm) {
  const std::size_t needed = cartdim_get(comm);
  if (std::cmp_less(room.value, needed)) {
    fail(MPI_ERR_ARG, room.name, " is ", room.value, ", but it must be at least the number of dimensions, ", needed);
  }
  return room.value;
}

Adjacency adjacency(Process& process, Named<int> nodes, IntArray ends, IntArray edges, const Comm& comm) {
  if (nodes.value > comm.size()) {
    fail(MPI_ERR_ARG, nodes.name, " is ", nodes.value, ", but the size of ", comm.label(), " is ", comm.size());
  }
  const std::span<const int> totals = at_least(process, ends, not_negative(nodes, MPI_ERR_ARG), 0, MPI_ERR_ARG);
  if (const auto drop = std::ranges::is_sorted_until(totals); drop != totals.end()) {
    fail(MPI_ERR_ARG, ends.name, '[', drop - totals.begin(), "] is ", *drop,
         ", but it is a running total and must be at least ", drop[-1]);
  }
  const std::span<const int> neighbors =
      ranks_in(process, edges, totals.empty() ? 0 : totals.back(), {nodes.value, "the graph"});
  return {{totals.begin(), totals.end()}, {neighbors.begin(), neighbors.end()}};
}

std::span<int> room_for_list(Process& process, Named<int> room, Named<int*> list) {
  return array_of(process, list, not_negative(room, MPI_ERR_ARG));
}

GraphRoom graph_room(Process& process, Named<int> room_for_ends, Named<int> room_for_edges, Named<int*> ends,
                     Named<int*> edges) {
  return {room_for_list(process, room_for_ends, ends), room_for_list(process, room_for_edges, edges)};
}

// MPI_PROC_NULL is allowed, since programs build these lists from MPI_Cart_shift.
EdgeEnds edge_ends(Process& process, Named<int> degree, IntArray ranks, IntArray weights, const Comm& comm) {
  const ValidRanks valid{.count = comm.size(), .owner = comm.label(), .or_nobody = true};
  return weighted(process, ranks_in(process, ranks, not_negative(degree, MPI_ERR_ARG), valid), weights);
}

EdgeList edge_list(Process& process, Named<int> count, IntArray sources, IntArray degrees, IntArray destinations,
                   IntArray weights, const Comm& comm) {
  const ValidRanks valid{comm.size(), comm.label()};
  const std::span<const int> from = ranks_in(process, sources, not_negative(count, MPI_ERR_ARG), valid);
  const std::span<const int> counts = at_least(process, degrees, from.size(), 0, MPI_ERR_ARG);
  const std::size_t edges = std::accumulate(counts.begin(), counts.end(), std::size_t{0});
  return {from, counts, weighted(process, ranks_in(process, destinations, edges, valid), weights)};
}

EdgeRoom edge_room(Process& process, Named<int> room, Named<int*> ranks, Named<int*> weights, const Comm& comm) {
  const bool wants_weights =
      topology_of<DistGraph>(comm).is_weighted && weights.value != MPI_UNWEIGHTED && weights.value != MPI_WEIGHTS_EMPTY;
  return {room_for_list(process, room, ranks),
          wants_weights ? room_for_list(process, room, weights) : std::span<int>()};
}

}  // namespace weft::arg
