// Starting another job, from the parents' side and from the children's.
#pragma once

#include <vector>

#include "bootstrap/services.hpp"
#include "mpi/dynamic/ports.hpp"

namespace weft {

using Programs = std::vector<SpawnRequest::Program>;

// `errcodes` may be MPI_ERRCODES_IGNORE.
Ref<Comm> comm_spawn(const AtRoot<Programs>& programs, int root, Comm& comm, int* errcodes);

// Part of MPI_Init, and collective over `world` if the job was spawned.
void meet_parents(Comm& world);
// Every call gives the same handle, which one MPI_Comm_free ends.
void comm_get_parent(Process& process, MPI_Comm& parent);

}  // namespace weft
