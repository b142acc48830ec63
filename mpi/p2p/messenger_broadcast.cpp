// Messages that the network itself copies to many ranks.
#include <algorithm>

#include "mpi/p2p/messenger.hpp"

namespace weft {
namespace {

class Broadcast final : public Request, public Completion {
 public:
  explicit Broadcast(std::size_t packets) : packets_(packets) {}

  void on_complete() override {
    if (--packets_ == 0) finish();
  }

 private:
  std::size_t packets_;
};

}  // namespace

Request* Messenger::try_broadcast(NodeRun ranks, const Envelope& envelope, Region data) {
  const std::size_t packets = (data.size + traits_.max_packet - 1) / traits_.max_packet;
  const std::size_t credit = data.size + packets * credit_for(0);
  const PeerId self = loopback_.peer();
  std::vector<Peer*> receivers;
  for (int node = 0; node < ranks.count; ++node) {
    const int rank = ranks.first_rank + node * traits_.ranks_per_node;
    if (rank != self.rank) receivers.push_back(&peer({self.job, rank}));
  }
  const auto lacks_credit = [&](const Peer* receiver) { return receiver->credit < credit; };
  // A rank that only sends has had no reason to read the credit that came back.
  if (std::ranges::any_of(receivers, lacks_credit)) poll();
  if (std::ranges::any_of(receivers, lacks_credit)) return nullptr;
  for (Peer* receiver : receivers) receiver->credit -= credit;

  auto* request = new (pool_) Broadcast(packets);
  for (std::size_t offset = 0; offset < data.size; offset += traits_.max_packet) {
    const std::size_t bytes = std::min(data.size - offset, traits_.max_packet);
    if (tap_) {
      for (Peer* receiver : receivers) tap_->on_broadcast(*receiver, envelope, bytes);
    }
    device_->broadcast(ranks, envelope_header(PacketKind::whole, envelope, bytes), {data.data + offset, bytes},
                       *request);
  }
  return request;
}

}  // namespace weft
