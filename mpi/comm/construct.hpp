// Making and freeing communicators.
#pragma once

#include <string_view>

#include "mpi/comm/comm.hpp"
#include "mpi/core/handles.hpp"

namespace weft {

class Info;
class Request;

// A duplicate has the original's topology and attributes, but not its hints.
Ref<Comm> comm_dup(Comm& comm);
Ref<Comm> comm_dup_with_info(Comm& comm, const Info& hints);
// A duplicate takes no messages, so these are over when they return.
Request* comm_idup(Comm& comm, MPI_Comm& duplicate);
Request* comm_idup_with_info(Comm& comm, const Info& hints, MPI_Comm& duplicate);

// These give nothing to a process outside `group`.
Ref<Comm> comm_create(Comm& comm, Group& group);
Ref<Comm> comm_create_group(Comm& comm, Group& group, int tag);
Ref<Comm> comm_create_from_group(Process& process, Group& group, std::string_view tag, const Info& hints,
                                 Errhandler& errhandler);

void comm_free(Process& process, Owned<Comm, MPI_Comm> comm);

}  // namespace weft
