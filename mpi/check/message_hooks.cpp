// The hooks of messages and requests.
#include "mpi/check/hooks.hpp"
#include "mpi/p2p/send_receive.hpp"

namespace weft::check {

void sends(Inspection& inspection, const Buffer& data, int dest, int tag, Comm& comm, Mode mode) {
  if (dest == MPI_PROC_NULL) return;
  inspection.reads(data);
  inspection.plan.intent = {&peer_of(comm, dest), envelope_from(comm, tag), data, mode};
}

void receives(Inspection& inspection, const Buffer& room, int source) {
  if (source != MPI_PROC_NULL) inspection.writes(room);
  inspection.plan.is_message = true;
}

void receives(Inspection& inspection, const Buffer& room, Owned<Message, MPI_Message> message) {
  const Arrival* const arrival = message.object.arrival;
  receives(inspection, room, arrival != nullptr ? arrival->envelope.source : MPI_PROC_NULL);
}

void replaces(Inspection& inspection, const Buffer& data, int dest, int tag, int source, Comm& comm) {
  sends(inspection, data, dest, tag, comm);
  if (source != MPI_PROC_NULL) inspection.plan.reads.clear();
  receives(inspection, data, source);
}

void peeks(Inspection& inspection, std::span<const MPI_Request> handles) {
  inspection.afterwards = [&inspection, handles] {
    for (MPI_Request handle : handles) {
      const auto found = inspection.checker.requests.find(handle);
      if (found == inspection.checker.requests.end() || inspection.process.requests.find(handle)->is_pending())
        continue;
      if (const auto flight = std::move(found->second.flight)) flight->release_buffers(inspection.call);
    }
  };
}

}  // namespace weft::check
