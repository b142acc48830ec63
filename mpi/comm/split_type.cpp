#include "mpi/comm/split_type.hpp"

#include "mpi/comm/split.hpp"
#include "mpi/core/process.hpp"

namespace weft {

Ref<Comm> comm_split_type(Comm& comm, int type, int key, const Info& /*hints*/) {
  const auto node = static_cast<std::int64_t>(Context::root(Purpose::unique).derive(comm.process.device->node_name()).bits());
  return comm_split(comm, type == MPI_COMM_TYPE_SHARED ? node : MPI_UNDEFINED, key);
}

}  // namespace weft
