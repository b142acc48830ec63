#include "mpi/p2p/buffered.hpp"

namespace weft {

// The standard takes the first buffer that is attached, and never a later one for lack of room.
void bsend(const Buffer& buffer, int dest, int tag, Comm& comm) {
  if (dest == MPI_PROC_NULL) return;
  const Session* session = comm.group->session.get();
  for (SendBuffer* candidate : {comm.send_buffer.get(), session != nullptr ? session->send_buffer.get() : nullptr,
                                comm.process.send_buffer.get()}) {
    if (candidate != nullptr && candidate->is_attached()) return candidate->send(buffer, dest, tag, comm);
  }
  fail(MPI_ERR_BUFFER, "no buffer is attached; call MPI_Buffer_attach first");
}

}  // namespace weft
