// What a program leaves undone when it ends MPI. These reports let the job run to its end.
#pragma once

#include "mpi/core/process.hpp"

namespace weft::check {

// Collective, for MPI_Finalize. One report speaks for all ranks.
void inspect_finalize(Comm& world);

// For the end of the last session, in which a rank is on its own.
void inspect_last_end(Process& process);

}  // namespace weft::check
