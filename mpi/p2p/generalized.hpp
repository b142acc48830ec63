// Requests whose operation the program carries out itself.
#pragma once

#include <mpi.h>

#include "mpi/core/process.hpp"

namespace weft {

Request* grequest_start(Process& process, MPI_Grequest_query_function* query, MPI_Grequest_free_function* free,
                        MPI_Grequest_cancel_function* cancel, void* state);
void grequest_complete(Process& process, MPI_Request handle);

// MPI_Request_free for such a request. A copy of the handle stays good for MPI_Grequest_complete.
void free_generalized(Process& process, MPI_Request& handle);

}  // namespace weft
