// Making and freeing communicators.
#pragma once

#include "mpi/comm/comm.hpp"
#include "mpi/core/handles.hpp"

namespace weft {

Ref<Comm> comm_dup(Comm& comm);
// Gives nothing for the colour MPI_UNDEFINED.
Ref<Comm> comm_split(Comm& comm, int color, int key);
void comm_free(Process& process, Owned<Comm, MPI_Comm> comm);

}  // namespace weft
