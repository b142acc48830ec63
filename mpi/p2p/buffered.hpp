// The calls of buffered mode.
#pragma once

#include <cstddef>

#include "mpi/core/process.hpp"

namespace weft {

inline void bsend(const Buffer& buffer, int dest, int tag, Comm& comm) {
  if (dest != MPI_PROC_NULL) comm.process.send_buffer.send(buffer, dest, tag, comm);
}

inline Request* ibsend(const Buffer& buffer, int dest, int tag, Comm& comm) {
  bsend(buffer, dest, tag, comm);
  return &comm.process.finished_send;
}

inline void buffer_attach(Process& process, SendBuffer::Space space) { process.send_buffer.attach(space); }

inline std::size_t buffer_detach(Process& process, void*& address) {
  process.progress().wait_until([&] { return process.send_buffer.is_idle(); });
  const SendBuffer::Space space = process.send_buffer.detach();
  address = space.address;
  return space.bytes;
}

}  // namespace weft
