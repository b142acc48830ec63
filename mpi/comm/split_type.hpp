// Splitting a communicator by where its members run.
#pragma once

#include "mpi/comm/comm.hpp"

namespace weft {

Ref<Comm> comm_split_type(Comm& comm, int type, int key, MPI_Info /*hints*/);

}  // namespace weft
