#include "mpi/p2p/send_receive.hpp"

#include "mpi/datatype/scratch.hpp"

namespace weft {

void send_and_wait(Buffer buffer, int dest, int tag, Comm& comm, SendMode mode) {
  Messenger& messenger = comm.process.messenger();
  Send request(messenger, peer_of(comm, dest), envelope_from(comm, tag), buffer, mode);
  messenger.start(request);
  comm.process.progress().wait(request);
}

void receive_and_wait(Buffer buffer, int source, int tag, Comm& comm, MPI_Status* status) {
  if (source == MPI_PROC_NULL) return write_status(status, from_nobody);
  Messenger& messenger = comm.process.messenger();
  Receive request(messenger, pattern_for(comm, source, tag), buffer);
  messenger.start(request);
  comm.process.progress().wait(request);
  write_status(status, request.outcome);
  request.throw_if_failed();
}

Request* start_send(Buffer buffer, Peer& to, Envelope envelope, Comm& comm, SendMode mode) {
  Messenger& messenger = comm.process.messenger();
  auto* request = new (comm.process.pool) Send(messenger, to, envelope, buffer, mode);
  request->comm = &comm;
  messenger.start(*request);
  return request;
}

Request* receive_from_nobody(Process& process) {
  auto* request = new (process.pool) FinishedRequest;
  request->outcome = from_nobody;
  return request;
}

void sendrecv(const Buffer& out, int dest, int send_tag, const Buffer& in, int source, int receive_tag, Comm& comm,
              MPI_Status* status) {
  if (try_send_now(out, dest, send_tag, comm)) return recv(in, source, receive_tag, comm, status);
  Messenger& messenger = comm.process.messenger();
  Send send(messenger, peer_of(comm, dest), envelope_from(comm, send_tag), out, SendMode::standard);
  // A short message leaves first under a tap too, so that watching does not change simulated times.
  const bool is_first = comm.process.is_watched && messenger.is_immediate(send.peer, out.bytes());
  if (is_first) messenger.start(send);
  const std::unique_ptr<Request> receive(irecv(in, source, receive_tag, comm));
  if (!is_first) messenger.start(send);
  comm.process.progress().wait(send);
  comm.process.progress().wait(*receive);
  write_status(status, receive->outcome);
  receive->throw_if_failed();
}

void sendrecv_replace(const Buffer& buffer, int dest, int send_tag, int source, int receive_tag, Comm& comm,
                      MPI_Status* status) {
  if (try_send_now(buffer, dest, send_tag, comm)) return recv(buffer, source, receive_tag, comm, status);
  const Scratch packed = Scratch::packed_copy(comm.process.pool, buffer);
  sendrecv(packed.buffer(), dest, send_tag, buffer, source, receive_tag, comm, status);
}

}  // namespace weft
