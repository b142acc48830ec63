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

// For a message that look() has just found.
Ref<Message> claim(int source, int tag, Comm& comm) {
  Process& process = comm.process;
  if (source == MPI_PROC_NULL) {
    Message* nobody = process.messages.find(MPI_MESSAGE_NO_PROC);
    return nobody != nullptr ? nobody : &process.messages.define(MPI_MESSAGE_NO_PROC, make_ref<Message>());
  }
  Ref<Message> message = make_ref<Message>();
  message->arrival = process.messenger().probe(pattern_for(comm, source, tag));
  message->comm = &comm;
  process.messenger().claim(*message->arrival);
  return message;
}

}  // namespace

Ref<Message> make_predefined(MPI_Message handle) {
  return handle == MPI_MESSAGE_NO_PROC ? make_ref<Message>() : nullptr;
}

void probe(int source, int tag, Comm& comm, MPI_Status* status) {
  comm.process.progress().wait_until([&] { return look(source, tag, comm, status); },
                                     [&] { return Awaited{.comm = &comm, .probed = pattern_for(comm, source, tag)}; });
}

bool iprobe(int source, int tag, Comm& comm, MPI_Status* status) {
  return comm.process.progress().test([&] { return look(source, tag, comm, status); });
}

// Another thread may take the message between the end of the wait and the claim.
Ref<Message> mprobe(int source, int tag, Comm& comm, MPI_Status* status) {
  while (!look(source, tag, comm, status)) probe(source, tag, comm, MPI_STATUS_IGNORE);
  return claim(source, tag, comm);
}

Ref<Message> improbe(int source, int tag, Comm& comm, int& flag, MPI_Status* status) {
  flag = iprobe(source, tag, comm, status) ? 1 : 0;
  return flag != 0 ? claim(source, tag, comm) : nullptr;
}

Request* imrecv(Process& process, const Buffer& buffer, Owned<Message, MPI_Message> message) {
  const Ref<Message> taken = &message.object;
  message.free(process.messages);
  if (taken->arrival == nullptr) return receive_from_nobody(process);
  auto* receive = new (process.pool) Receive(process.messenger(), taken->arrival->envelope, buffer);
  receive->comm = taken->comm;
  process.messenger().start(*receive, *taken->arrival);
  return receive;
}

void mrecv(Process& process, const Buffer& buffer, Owned<Message, MPI_Message> message, MPI_Status* status) {
  const std::unique_ptr<Request> receive(imrecv(process, buffer, message));
  process.progress().wait(*receive);
  write_status(status, receive->outcome);
  receive->throw_if_failed();
}

}  // namespace weft
