// The collective operations, each written once. driver.hpp runs them as blocking, nonblocking or persistent calls.
#pragma once

#include "mpi/coll/arguments.hpp"
#include "mpi/coll/round.hpp"
#include "mpi/coll/task.hpp"

namespace weft {

Task barrier(Round round);
Task bcast(Round round, Buffer data, int root);

Task gather(Round round, Buffer own, Blocks all, int root);
Task gatherv(Round round, Buffer own, Blocks all, int root);
Task scatter(Round round, Blocks all, Buffer own, int root);
Task scatterv(Round round, Blocks all, Buffer own, int root);
Task allgather(Round round, Buffer own, Blocks all);
Task alltoall(Round round, Blocks out, Blocks in);

Task reduce(Round round, Reduction reduction, int root);
Task allreduce(Round round, Reduction reduction);

}  // namespace weft
