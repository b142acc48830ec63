// The neighbourhood collectives. A block for MPI_PROC_NULL is neither sent nor changed.
#pragma once

#include "mpi/coll/arguments.hpp"
#include "mpi/coll/round.hpp"
#include "mpi/coll/task.hpp"

namespace weft {

Task neighbor_allgather(const Round& round, const Buffer& own, const Blocks& in);
Task neighbor_alltoall(const Round& round, const Blocks& out, const Blocks& in);

}  // namespace weft
