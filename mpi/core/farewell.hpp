// The last collective of processes that are about to stop using MPI together.
#pragma once

#include "mpi/coll/round.hpp"

namespace weft {

// No collective of the program has it, so MPI_Finalize cannot stand in for one that a rank has skipped.
inline constexpr int farewell_tag = -100;

// A barrier that also tells every member whether any has set `*keeps_device`. If so, no device will be closed to see
// the last packets out, and it ends only once a member's messages have all been taken. The member may then exit.
Task farewell(Round round, bool* keeps_device);

}  // namespace weft
