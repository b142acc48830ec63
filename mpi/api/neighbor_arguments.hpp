// The checks for the buffers of neighbourhood collectives, which have a block for each neighbour.
#pragma once

#include "mpi/api/collective_arguments.hpp"
#include "mpi/comm/topology.hpp"

namespace weft::arg {

// What is sent comes from constant memory.
template <class Address>
int neighbors_for(Named<Address> /*address*/, const Comm& comm) {
  const Topology& topology = any_topology_of(comm);
  return static_cast<int>((std::is_same_v<Address, const void*> ? topology.destinations : topology.sources).size());
}

// With no neighbours, the address is not used and may be null.
template <class Address, class Count>
Buffer neighbor_block(Process& process, Named<Address> address, Named<Count> count, Named<MPI_Datatype> datatype,
                      const Comm& comm) {
  if (neighbors_for(address, comm) == 0) count.value = std::min<Count>(count.value, 0);
  return buffer(process, address, count, datatype);
}

template <class Address, class Count>
Blocks neighbor_blocks(Process& process, Named<Address> address, Named<Count> count, Named<MPI_Datatype> datatype,
                       const Comm& comm) {
  return Blocks(neighbor_block(process, address, count, datatype, comm));
}

template <class Address, class Count, class Displacement, class Types>
Blocks neighbor_blocks(Process& process, Named<Address> address, Named<const Count*> counts,
                       Named<const Displacement*> displacements, Named<Types> datatypes, const Comm& comm) {
  return listed_blocks(process, address, counts, displacements, datatypes, neighbors_for(address, comm));
}

}  // namespace weft::arg
