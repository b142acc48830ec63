// The broadcast that the network's switches carry out.
#pragma once

#include "mpi/coll/round.hpp"

namespace weft {

// The ranks of the round must be one on each of a run of neighbouring nodes.
Task bcast_by_hardware(Round round, Buffer data, int root);

}  // namespace weft
