#include "mpi/p2p/probe.hpp"

#include "mpi/p2p/send_receive.hpp"

namespace weft {
namespace {

// Writes the status if there is such a message.
bool look(int source, int tag, Comm& comm, MPI_Status* status) {
  if (source == MPI_PROC_NULL) {
    write_status(status, from_nobody);
    return true;
  }
  const Arrival* arrival = comm.process.messenger().probe(pattern_for(comm, source, tag));
  if (arrival != nullptr) write_status(status, {arrival->envelope.source, arrival->envelope.tag, arrival->offer.bytes});
  return arrival != nullptr;
}

}  // namespace

void probe(int source, int tag, Comm& comm, MPI_Status* status) {
  comm.process.progress().wait_until([&] { return look(source, tag, comm, status); });
}

bool iprobe(int source, int tag, Comm& comm, MPI_Status* status) {
  return comm.process.progress().test([&] { return look(source, tag, comm, status); });
}

}  // namespace weft
