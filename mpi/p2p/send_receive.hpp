// The calls that send and receive. The way of a short message is inline here, from the entry point to the store.
#pragma once

#include <mpi.h>

#include "mpi/core/process.hpp"
#include "mpi/p2p/status.hpp"

namespace weft {

WEFT_INLINE Peer& peer_of(const Comm& comm, int rank) { return comm.process.messenger().peer(comm, rank); }
WEFT_INLINE Envelope envelope_from(const Comm& comm, int tag) {
  return {comm.context.point_to_point(), comm.rank, tag};
}
WEFT_INLINE Envelope pattern_for(const Comm& comm, int source, int tag) {
  return {comm.context.point_to_point(), source, tag};
}

// The general forms, with a request.
void send_and_wait(Buffer buffer, int dest, int tag, Comm& comm, SendMode mode);
void receive_and_wait(Buffer buffer, int source, int tag, Comm& comm, MPI_Status* status);
Request* start_send(Buffer buffer, Peer& to, Envelope envelope, Comm& comm, SendMode mode);
Request* receive_from_nobody(Process& process);

WEFT_INLINE Request* start_receive(const Buffer& buffer, const Envelope& pattern, Comm& comm) {
  Messenger& messenger = comm.process.messenger();
  auto* receive = new (comm.process.pool) Receive(messenger, pattern, buffer);
  receive->comm = &comm;
  messenger.start(*receive);
  return receive;
}

WEFT_INLINE bool try_send_now(const Buffer& buffer, int dest, int tag, Comm& comm) {
  return dest == MPI_PROC_NULL ||
         comm.process.messenger().try_send_now(peer_of(comm, dest), envelope_from(comm, tag), buffer);
}

WEFT_INLINE void send(const Buffer& buffer, int dest, int tag, Comm& comm) {
  if (!try_send_now(buffer, dest, tag, comm)) send_and_wait(buffer, dest, tag, comm, SendMode::standard);
}

inline void ssend(const Buffer& buffer, int dest, int tag, Comm& comm) {
  if (dest != MPI_PROC_NULL) send_and_wait(buffer, dest, tag, comm, SendMode::synchronous);
}

WEFT_INLINE void recv(const Buffer& buffer, int source, int tag, Comm& comm, MPI_Status* status) {
  Outcome outcome;
  if (source >= 0 && comm.process.messenger().try_receive_now(peer_of(comm, source), pattern_for(comm, source, tag),
                                                              buffer, outcome)) {
    return write_status(status, outcome);
  }
  receive_and_wait(buffer, source, tag, comm, status);
}

WEFT_INLINE Request* isend(const Buffer& buffer, int dest, int tag, Comm& comm) {
  if (try_send_now(buffer, dest, tag, comm)) return &comm.process.finished_send;
  return start_send(buffer, peer_of(comm, dest), envelope_from(comm, tag), comm, SendMode::standard);
}

inline Request* issend(const Buffer& buffer, int dest, int tag, Comm& comm) {
  if (dest == MPI_PROC_NULL) return &comm.process.finished_send;
  return start_send(buffer, peer_of(comm, dest), envelope_from(comm, tag), comm, SendMode::synchronous);
}

WEFT_INLINE Request* irecv(const Buffer& buffer, int source, int tag, Comm& comm) {
  if (source == MPI_PROC_NULL) return receive_from_nobody(comm.process);
  return start_receive(buffer, pattern_for(comm, source, tag), comm);
}

void sendrecv(const Buffer& out, int dest, int send_tag, const Buffer& in, int source, int receive_tag, Comm& comm,
              MPI_Status* status);
void sendrecv_replace(const Buffer& buffer, int dest, int send_tag, int source, int receive_tag, Comm& comm,
                      MPI_Status* status);

}  // namespace weft
