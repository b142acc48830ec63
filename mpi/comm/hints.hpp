// A communicator's hints. The standard's assertions are kept and reported, and any other key is ignored.
#pragma once

#include "mpi/comm/comm.hpp"
#include "mpi/core/info.hpp"

namespace weft {

// A hint that `info` does not name keeps its value.
void comm_set_info(Comm& comm, const Info& info);
Ref<Info> comm_get_info(const Comm& comm);

// For the constructors that take hints.
inline Ref<Comm> with_hints(Ref<Comm> made, const Info& hints) {
  if (made) comm_set_info(*made, hints);
  return made;
}

}  // namespace weft
