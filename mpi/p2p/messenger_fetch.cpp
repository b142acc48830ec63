// Long messages that the receiver's adapter reads out of the sender's memory, while both ranks are free to compute.
#include "devices/remote_access.hpp"
#include "mpi/p2p/messenger.hpp"

namespace weft {

class Messenger::Fetch final : public Completion, public Pooled {
 public:
  Fetch(Receive& receive, Peer& peer, int send_id) : receive_(receive), peer_(peer), send_id_(send_id) {}

  void on_complete() override {
    const std::unique_ptr<Fetch> self(this);
    Messenger& messenger = receive_.messenger;
    messenger.notify(peer_, {control_header(PacketKind::accept, send_id_, 0, sizeof(Accept)), {.is_final = 1}});
    receive_.has_notified = true;
    messenger.finish_behind_notices(receive_, peer_);
  }

 private:
  Receive& receive_;
  Peer& peer_;
  int send_id_;
};

bool Messenger::try_register(Send& send, Offer& offer) {
  RemoteAccess* const adapter = device_->remote_access();
  const PeerId to = send.peer.link.peer();
  // Within a node, copying through memory beats the way out to the adapter and back.
  if (adapter == nullptr || !adapter->reaches(to) || send.buffer.bytes() == 0 ||
      to.rank / traits_.ranks_per_node == loopback_.peer().rank / traits_.ranks_per_node) {
    return false;
  }
  if (!send.registered) send.registered = adapter->register_memory(send.buffer.region(0, offer.bytes), {.get = true});
  if (!send.registered) return false;
  offer.exposure = Exposure::to_adapter;
  offer.key = *send.registered;
  return true;
}

void Messenger::unregister(Send& send) {
  if (const std::optional<RemoteKey> key = std::exchange(send.registered, std::nullopt)) {
    device_->remote_access()->release(*key);
  }
}

bool Messenger::try_fetch(Receive& receive, Peer& peer, const Offer& offer) {
  RemoteAccess* const adapter = device_->remote_access();
  const std::size_t bytes = receive.outcome.bytes;
  if (adapter == nullptr || !receive.buffer.is_contiguous() || bytes > adapter->limits().most_bytes) return false;
  std::unique_ptr<Fetch> fetch(new (pool_) Fetch(receive, peer, offer.send_id));
  const Region region = receive.buffer.region(0, bytes);
  const Result result = adapter->get(peer.link.peer(), {&region, 1}, offer.key, *fetch);
  if (result != Result::done && result != Result::pending) return false;
  Completion& completion = *fetch.release();
  if (result == Result::done) completion.on_complete();
  return true;
}

}  // namespace weft
