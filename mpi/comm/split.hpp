// Splitting a communicator by colour.
#pragma once

#include <mpi.h>

#include <cstdint>

#include "mpi/comm/comm.hpp"

namespace weft {

// Gives nothing for the colour MPI_UNDEFINED. A colour is wide enough to be a hash.
Ref<Comm> comm_split(Comm& comm, std::int64_t color, int key);

}  // namespace weft
