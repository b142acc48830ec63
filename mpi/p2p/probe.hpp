// Looking at a message before receiving it.
#pragma once

#include <mpi.h>

#include "mpi/comm/comm.hpp"

namespace weft {

void probe(int source, int tag, Comm& comm, MPI_Status* status);
bool iprobe(int source, int tag, Comm& comm, MPI_Status* status);

}  // namespace weft
