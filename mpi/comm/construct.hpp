// Making and freeing communicators.
#pragma once

#include "mpi/comm/comm.hpp"
#include "mpi/core/handles.hpp"

namespace weft {

Ref<Comm> comm_dup(Comm& comm);
// These give nothing to a process outside `group`.
Ref<Comm> comm_create(Comm& comm, Group& group);
Ref<Comm> comm_create_group(Comm& comm, Group& group, int tag);
void comm_free(Process& process, Owned<Comm, MPI_Comm> comm);

}  // namespace weft
