// Where this process runs, and splitting a communicator by that.
#pragma once

#include "mpi/comm/comm.hpp"
#include "mpi/core/info.hpp"

namespace weft {

// `info` may be null. The unguided split writes the kind of hardware that it chose into it.
Ref<Comm> comm_split_type(Comm& comm, int type, int key, Info* info);

// For each kind of hardware that is there, whether this process is confined to one piece of it.
Ref<Info> get_hw_resource_info(Process& process);

}  // namespace weft
