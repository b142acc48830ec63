// The checks for the arguments that describe a virtual topology, or take a description of one.
#pragma once

#include <span>
#include <vector>

#include "mpi/api/group_arguments.hpp"
#include "mpi/comm/cartesian.hpp"
#include "mpi/comm/dist_graph.hpp"
#include "mpi/comm/graph.hpp"

namespace weft::arg {

using IntArray = Named<const int*>;

std::vector<Dimension> grid(Process& process, Named<int> count, IntArray sizes, IntArray periods, const Comm& comm);
std::span<int> grid_sizes(Process& process, Named<int> count, Named<int*> sizes);
const Dimension& direction(Process& process, Named<int> axis, const Comm& comm);
int room_for_dimensions(Process& process, Named<int> room, const Comm& comm);

template <class T>
std::span<T> per_dimension(Process& process, Named<T*> array, const Comm& comm) {
  return array_of(process, array, cartdim_get(comm));
}

Adjacency adjacency(Process& process, Named<int> nodes, IntArray ends, IntArray edges, const Comm& comm);
std::span<int> room_for_list(Process& process, Named<int> room, Named<int*> list);
GraphRoom graph_room(Process& process, Named<int> room_for_ends, Named<int> room_for_edges, Named<int*> ends,
                     Named<int*> edges);

EdgeEnds edge_ends(Process& process, Named<int> degree, IntArray ranks, IntArray weights, const Comm& comm);
EdgeList edge_list(Process& process, Named<int> count, IntArray sources, IntArray degrees, IntArray destinations,
                   IntArray weights, const Comm& comm);
EdgeRoom edge_room(Process& process, Named<int> room, Named<int*> ranks, Named<int*> weights, const Comm& comm);

}  // namespace weft::arg
