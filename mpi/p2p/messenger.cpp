#include "mpi/p2p/messenger.hpp"

#include <utility>

namespace weft {
namespace {

// All peers together may leave this much unreceived at a rank, as long as each can still send one long eager message.
constexpr std::size_t unexpected_budget = std::size_t{64} << 20;
constexpr std::size_t least_window = std::size_t{96} << 10;
// The two ends must agree on a window, and do not know the size of each other's jobs.
constexpr std::size_t window_between_jobs = std::size_t{1} << 20;

}  // namespace

Messenger::Messenger(Device& device, Pool& pool, const Job& job)
    : device_(&device),
      pool_(pool),
      traits_(device.traits()),
      is_shared_memory_(job.device == DeviceKind::shm),
      is_crowded_(job.is_crowded()),
      window_(std::max(unexpected_budget / job.size, least_window)),
      immediate_limit_(std::min(traits_.eager_limit, traits_.max_packet)),
      direct_looks_(is_crowded_ ? 0 : 256),
      loopback_({job.id, job.rank}, pool) {}

Messenger::~Messenger() {
  while (Arrival* arrival = unexpected_.first_that([](const Arrival&) { return true; })) {
    unexpected_.remove(*arrival);
    Pool::free(arrival);
  }
}

Peer& Messenger::find_peer(PeerId id) {
  std::unique_ptr<Peer>& peer = peers_[number_of(id)];
  if (!peer) {
    const bool is_self = id == loopback_.peer();
    Link& link = is_self ? loopback_ : device_->connect(id);
    const bool is_ours = id.job == loopback_.peer().job;
    auto* near = is_shared_memory_ ? dynamic_cast<shm::PairLink*>(&link) : nullptr;
    peer = std::make_unique<Peer>(link, near, is_ours ? window_ : window_between_jobs);
    link.owner = peer.get();
  }
  cache_[static_cast<std::uint32_t>(id.rank) % cache_.size()] = {id, peer.get()};
  return *peer;
}

bool Messenger::poll() {
  if (tap_) tap_->before_poll();
  bool happened = device_->poll(*this);
  if (loopback_.has_packets()) {
    loopback_.deliver_all(*this);
    happened = true;
  }
  if (service != nullptr) happened = service->follow_poll() || happened;
  for (std::size_t index = 0; index < backlogged_.size();) {
    Peer& peer = *backlogged_[index];
    happened = flush(peer) || happened;
    peer.is_backlogged = peer.has_backlog();
    if (peer.is_backlogged) {
      ++index;
    } else {
      backlogged_[index] = backlogged_.back();
      backlogged_.pop_back();
    }
  }
  if (tap_) tap_->after_poll(happened);
  return happened;
}

Messenger::Census Messenger::census() const {
  Census census{.peers = peers_.size()};
  posted_.for_each([&](const Receive& /*receive*/) { ++census.posted_receives; });
  unexpected_.for_each([&](const Arrival& arrival) {
    ++census.unexpected_messages;
    if (arrival.kind != PacketKind::offer) census.unexpected_bytes += arrival.offer.bytes;
  });
  peers_.for_each([&](const std::unique_ptr<Peer>& peer) { census.traffic += peer->owed - peer->credit; });
  return census;
}

std::vector<const Send*> Messenger::open_sends() const {
  std::vector<const Send*> sends;
  sends_.for_each([&](const Send& send) { sends.push_back(&send); });
  return sends;
}

void Messenger::note_backlog(Peer& peer) {
  if (!std::exchange(peer.is_backlogged, true)) backlogged_.push_back(&peer);
}

bool Messenger::flush(Peer& peer) {
  std::size_t sent = 0;
  for (; sent < peer.notices.size(); ++sent) {
    const Peer::Notice& notice = peer.notices[sent];
    if (!try_send_packet(peer.link, notice.header, &notice.accept)) break;
    if (notice.finishes != nullptr) finish_when_out(peer, *notice.finishes);
  }
  peer.notices.erase(peer.notices.begin(), peer.notices.begin() + static_cast<std::ptrdiff_t>(sent));
  const bool happened = flush_sends(peer) || sent > 0;
  if (peer.leaving.empty() || peer.link.has_backlog()) return happened;
  for (Request* request : std::exchange(peer.leaving, {})) request->finish();
  return true;
}

void Messenger::finish_when_out(Peer& peer, Request& request) {
  if (!peer.link.has_backlog()) return request.finish();
  peer.leaving.push_back(&request);
  note_backlog(peer);
}

void Messenger::notify(Peer& peer, const Peer::Notice& notice) {
  if (peer.notices.empty() && try_send_packet(peer.link, notice.header, &notice.accept)) {
    if (notice.finishes != nullptr) finish_when_out(peer, *notice.finishes);
    return;
  }
  peer.notices.push_back(notice);
  note_backlog(peer);
}

void Messenger::return_credit(Peer& peer) {
  notify(peer, {.header = control_header(PacketKind::credit, 0, std::exchange(peer.owed, 0)), .accept = {}});
}

}  // namespace weft
