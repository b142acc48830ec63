#include "mpi/p2p/composite.hpp"

#include <utility>

#include "mpi/datatype/scratch.hpp"
#include "mpi/p2p/buffered.hpp"
#include "mpi/p2p/send_receive.hpp"

namespace weft {
namespace {

class Persistent final : public Composite {
 public:
  using Operation = Request* (*)(const Buffer&, int, int, Comm&);

  Persistent(Operation operation, const Buffer& buffer, int rank, int tag, Comm& its_comm, bool sends)
      : Composite(its_comm),
        operation_(operation),
        buffer_(buffer),
        type_(buffer.type()),
        rank_(rank),
        tag_(tag),
        sends_(sends) {
    is_persistent = true;
    state = State::inactive;
  }

  void restart() override { await(operation_(buffer_, rank_, tag_, *comm)); }
  bool is_owed_to_others() const override { return sends_; }

 private:
  Operation operation_;
  Buffer buffer_;
  Ref<Datatype> type_;
  int rank_;
  int tag_;
  bool sends_;
};

class SendAndReceive final : public Composite {
 public:
  using Composite::await;
  using Composite::Composite;

  Scratch outgoing;  // when the receive replaces the data
};

}  // namespace

void Composite::await(Request* first, Request* second) {
  parts_ = {first, second};
  outcome = {};
  for (Request*& part : parts_) {
    if (part == nullptr) continue;
    if (part->is_pending()) {
      part->observer = this;
    } else {
      collect(part);
    }
  }
  if (parts_[0] == nullptr && parts_[1] == nullptr) finish();
}

void Composite::collect(Request*& part) {
  if (&part == parts_.data()) outcome = part->outcome;
  if (part != &comm->process.finished_send) {
    if (!error) error = std::move(part->error);
    delete part;
  }
  part = nullptr;
}

void Composite::on_finished(Request& part) {
  collect(parts_[parts_[0] == &part ? 0 : 1]);
  if (parts_[0] == nullptr && parts_[1] == nullptr) finish();
}

// The program still holds this request, so it outlives its parts.
void Composite::cancel() {
  for (Request* const& part : parts_) {
    if (part != nullptr) part->cancel();
  }
}

Request* send_init(const Buffer& buffer, int dest, int tag, Comm& comm) {
  return new (comm.process.pool) Persistent(isend, buffer, dest, tag, comm, true);
}

Request* ssend_init(const Buffer& buffer, int dest, int tag, Comm& comm) {
  return new (comm.process.pool) Persistent(issend, buffer, dest, tag, comm, true);
}

Request* bsend_init(const Buffer& buffer, int dest, int tag, Comm& comm) {
  return new (comm.process.pool) Persistent(ibsend, buffer, dest, tag, comm, true);
}

Request* recv_init(const Buffer& buffer, int source, int tag, Comm& comm) {
  return new (comm.process.pool) Persistent(irecv, buffer, source, tag, comm, false);
}

Request* isendrecv(const Buffer& out, int dest, int send_tag, const Buffer& in, int source, int receive_tag,
                   Comm& comm) {
  auto* both = new (comm.process.pool) SendAndReceive(comm);
  Request* send = isend(out, dest, send_tag, comm);
  both->await(irecv(in, source, receive_tag, comm), send);
  return both;
}

Request* isendrecv_replace(const Buffer& buffer, int dest, int send_tag, int source, int receive_tag, Comm& comm) {
  Scratch outgoing = Scratch::packed_copy(comm.process.pool, buffer);
  Request* both = isendrecv(outgoing.buffer(), dest, send_tag, buffer, source, receive_tag, comm);
  static_cast<SendAndReceive*>(both)->outgoing = std::move(outgoing);
  return both;
}

}  // namespace weft
