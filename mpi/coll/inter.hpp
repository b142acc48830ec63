// The collectives between the two groups of an intercommunicator, where they differ from those within one group.
#pragma once

#include "mpi/coll/arguments.hpp"
#include "mpi/coll/round.hpp"

namespace weft {

Task barrier_between(Round round);
Task bcast_between(Round round, Buffer data, int root);
Task allgather_between(Round round, Buffer own, Blocks all);
Task reduce_between(Round round, Reduction reduction, int root);
Task allreduce_between(Round round, Reduction reduction);
// Leaves the other group's reduction in the output of this group's rank 0.
Task swap_reductions(Round round, Reduction reduction);

}  // namespace weft
