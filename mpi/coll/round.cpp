#include "mpi/coll/round.hpp"

namespace weft {

void Exchange::send(std::uint64_t context, int source, const Buffer& buffer, PeerId to) {
  Messenger& messenger = process_.messenger();
  Peer& peer = messenger.peer(to);
  const Envelope envelope{context, source, tag_};
  if (messenger.try_send_now(peer, envelope, buffer)) return;
  auto* request = new (process_.pool) Send(messenger, peer, envelope, buffer, SendMode::standard);
  adopt(*request);
  messenger.start(*request);
}

void Exchange::receive(std::uint64_t context, int source, const Buffer& buffer, PeerId from) {
  const Envelope pattern{context, source, tag_};
  post_held();
  if (resumer_ != nullptr || pending_ > 0) return post(pattern, buffer);
  held_ = {&process_.messenger().peer(from), pattern, buffer};
}

void Exchange::post(const Envelope& pattern, const Buffer& buffer) {
  auto* request = new (process_.pool) Receive(process_.messenger(), pattern, buffer);
  adopt(*request);
  process_.messenger().start(*request);
}

void Exchange::adopt(Request& request) {
  request.observer = this;
  ++pending_;
}

void Exchange::post_held() {
  if (std::exchange(held_.from, nullptr) != nullptr) post(held_.pattern, held_.buffer);
}

bool Exchange::settle(const Comm& comm) {
  if (resumer_ != nullptr) return pending_ == 0;
  Outcome outcome;
  if (held_.from != nullptr && pending_ == 0 &&
      process_.messenger().try_receive_now(*held_.from, held_.pattern, held_.buffer, outcome)) {
    held_.from = nullptr;
    return true;
  }
  post_held();
  process_.progress().wait_until([this] { return pending_ == 0; }, [&] { return Awaited{.comm = &comm}; });
  return true;
}

void Exchange::note(const Error& error) {
  if (!error_) error_ = std::make_unique<Error>(error);
}

void Exchange::on_finished(Request& request) {
  if (request.error) note(*request.error);
  delete &request;
  if (--pending_ == 0 && suspended_) process_.progress().defer(*resumer_);
}

Round Round::own_side() const {
  Round side(*exchange_, *comm_->local);
  // The tag is the intercommunicator's, and may also be in use for a collective of the local communicator itself.
  side.context_ = comm_->local->context.derive(~std::uint64_t{0}).collective();
  return side;
}

Round Round::part(Team team, int first, int stride, int size) const {
  Round part = *this;
  part.team_ = team;
  part.first_ = first;
  part.stride_ = stride;
  part.size_ = size;
  part.rank_ = (rank_ - first) / stride;
  return part;
}

void Round::copy(const Buffer& from, const Buffer& to) const {
  if (from.bytes() > to.bytes()) {
    exchange_->note({MPI_ERR_TRUNCATE, text("this rank's own part has ", from.bytes(),
                                            " bytes, but its place in the receive buffer has room for ", to.bytes())});
  }
  weft::copy(from, to);
}

}  // namespace weft
