#include "mpi/comm/topology.hpp"

#include <algorithm>

namespace weft {

const Topology& any_topology_of(const Comm& comm) {
  if (!comm.topology) {
    fail(MPI_ERR_TOPOLOGY, comm.label(),
         " has no topology; use one from MPI_Cart_create, MPI_Graph_create or MPI_Dist_graph_create");
  }
  return *comm.topology;
}

Ref<Comm> with_topology(Comm& comm, int nodes, const Ref<Topology>& topology) {
  const Context context = comm.next_child_context();
  if (!rank_among(comm, nodes)) return {};
  const Ref<Group> group = nodes == comm.size() ? comm.group : comm.group->select(RankRange{.count = nodes});
  Ref<Comm> made = make_ref<Comm>(comm.process, group, comm.rank, context, comm.errhandler);
  made->topology = topology;
  return made;
}

void copy_front(std::span<const int> from, std::span<int> to) {
  std::copy_n(from.begin(), std::min(from.size(), to.size()), to.begin());
}

}  // namespace weft
