// Partitioned communication. The buffer travels as one message once all its partitions are ready, so the two ends may
// divide it differently, and all partitions arrive together.
#pragma once

#include <mpi.h>

#include <span>
#include <utility>

#include "mpi/core/process.hpp"

namespace weft {

// The whole buffer, and how many partitions it has.
using Partitions = std::pair<Buffer, int>;

Request* psend_init(const Partitions& partitions, int dest, int tag, Comm& comm, const Info& hints);
Request* precv_init(const Partitions& partitions, int source, int tag, Comm& comm, const Info& hints);

void pready_range(Process& process, int first, int last, MPI_Request handle);
inline void pready(Process& process, int partition, MPI_Request handle) {
  pready_range(process, partition, partition, handle);
}
void pready_list(Process& process, std::span<const int> partitions, MPI_Request handle);
bool parrived(Process& process, MPI_Request handle, int partition);

}  // namespace weft
