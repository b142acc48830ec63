// Splitting a communicator by where its members run.
#pragma once

#include "mpi/comm/comm.hpp"
#include "mpi/core/info.hpp"

namespace weft {

Ref<Comm> comm_split_type(Comm& comm, int type, int key, const Info& /*hints*/);

}  // namespace weft
