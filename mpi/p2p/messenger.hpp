// Matching, the eager and rendezvous protocols, flow control and cancellation, once for every device.
// packet.hpp describes the protocol. The two ends are in messenger_send.cpp and messenger_receive.cpp.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "bootstrap/bootstrap.hpp"
#include "devices/adi.hpp"
#include "devices/shm/link.hpp"
#include "mpi/comm/comm.hpp"
#include "mpi/core/handles.hpp"
#include "mpi/p2p/loopback.hpp"
#include "mpi/p2p/transfer.hpp"
#include "platform/flat_map.hpp"

namespace weft {

// Sees every message, those of collectives too.
class Tap {
 public:
  virtual ~Tap() = default;
  virtual void on_send(Send& send) = 0;
  // Not called for the receive of a message that a probe has claimed.
  virtual void on_post(Receive& receive) = 0;
  // Before any data is stored.
  virtual void on_match(Receive& receive, Peer& from, const Envelope& envelope, std::size_t bytes) = 0;
  // For each packet that the network is to copy to `to`, among others.
  virtual void on_broadcast(Peer& /*to*/, const Envelope& /*envelope*/, std::size_t /*bytes*/) {}
  // Send::label, just ahead of its message.
  virtual void on_label(Peer& /*from*/, const Envelope& /*envelope*/, std::string_view /*label*/) {}
  // A message has come before its receive; and later, just ahead of on_match, that receive has come.
  virtual void on_hold(Arrival& /*arrival*/) {}
  virtual void on_take(Receive& /*receive*/, Arrival& /*arrival*/) {}
  virtual void before_poll() {}
  virtual void after_poll(bool /*happened*/) {}
};

class Messenger final : private Sink {
 public:
  Messenger(Device& device, Pool& pool, const Job& job);
  ~Messenger();

  // `bridge` has taken over the device, and also reaches other jobs.
  void use_bridge(Device& bridge) { device_ = &bridge; }

  // Also closes the ways that need no request.
  void set_tap(std::unique_ptr<Tap> tap) {
    tap_ = std::move(tap);
    immediate_bound_ = 0;
  }

  WEFT_INLINE Peer& peer(PeerId id) {
    const CachedPeer& cached = cache_[static_cast<std::uint32_t>(id.rank) % cache_.size()];
    return cached.id == id ? *cached.peer : find_peer(id);
  }

  WEFT_INLINE Peer& peer(const Comm& comm, int rank) {
    Comm::RecentPeer& recent = comm.recent_peers[static_cast<unsigned>(rank) % comm.recent_peers.size()];
    if (recent.rank != rank) [[unlikely]] {
      recent = {rank, &peer((*comm.peers)[rank])};
    }
    return *recent.peer;
  }

  // Sends a short message with no request, if nothing is in its way.
  WEFT_INLINE bool try_send_now(Peer& to, const Envelope& envelope, const Buffer& buffer) {
    const std::size_t bytes = buffer.bytes();
    if (bytes >= immediate_bound_ || to.credit < credit_for(bytes) || !to.announcing.empty()) [[unlikely]] {
      return false;
    }
    if (to.near != nullptr && buffer.is_contiguous()) [[likely]] {
      // A header whose address is taken lies in memory, and copying it from there waits for every earlier store.
      if (!to.near->try_send(envelope_header(PacketKind::whole, envelope, bytes), buffer.start())) return false;
    } else if (to.link.may_have_backlog() ||
               !try_send_packed(to, envelope_header(PacketKind::whole, envelope, bytes), Buffer(buffer), 0)) {
      return false;
    }
    to.credit -= credit_for(bytes);
    return true;
  }

  // Whether try_send_now() would try to, if there were no tap.
  bool is_immediate(const Peer& to, std::size_t bytes) const {
    return bytes <= immediate_limit_ && to.credit >= credit_for(bytes) && to.announcing.empty();
  }

  // Waits a moment for the next packet from a near peer and, if that is the message, takes it with no request.
  WEFT_INLINE bool try_receive_now(Peer& from, const Envelope& pattern, const Buffer& buffer, Outcome& outcome) {
    if (from.near == nullptr || tap_ || !posted_.empty() || !unexpected_.empty() || !backlogged_.empty()) return false;
    const shm::Slot* slot = from.near->await(direct_looks_);
    if (slot == nullptr) return false;
    const Header header = slot->header;
    const std::size_t bytes = header.length;
    if (kind_of(header) != PacketKind::whole || !pattern.accepts(envelope_of(header)) || !surely_fits(bytes, buffer)) {
      return false;
    }
    buffer.unpack(0, from.near->body(*slot), bytes);
    from.near->consume(*slot);
    outcome = {header.source, header.tag, bytes};
    repay(from, bytes);
    return true;
  }

  // Each of these may finish its request before it returns.
  void start(Send& send);
  WEFT_INLINE void start(Receive& receive) {
    if (tap_) [[unlikely]] {
      tap_->on_post(receive);
    }
    if (Arrival* arrival = unexpected_.first_accepted_by(receive.envelope)) {
      unexpected_.remove(*arrival);
      start(receive, *arrival);
    } else {
      posted_.push(receive);
    }
  }
  // For an arrival that is out of matching. Ends the arrival.
  void start(Receive& receive, Arrival& arrival);
  void cancel(Send& send);
  void cancel(Receive& receive);
  void finish_if_done(Send& send);

  // Sends each packet's worth of `data` to the other ranks as a message of its own, by the device's broadcast. The
  // request ends when all have arrived. Null if some rank holds too much that it has not received.
  Request* try_broadcast(NodeRun ranks, const Envelope& envelope, Region data);

  Arrival* probe(const Envelope& pattern) { return unexpected_.first_accepted_by(pattern); }

  // Takes an arrival out of matching, for one receive that is to come.
  void claim(Arrival& arrival) { unexpected_.remove(arrival); }

  // Counted when asked for, so that messages pay nothing.
  struct Census {
    std::size_t posted_receives = 0;
    std::size_t unexpected_messages = 0;
    std::size_t unexpected_bytes = 0;
    std::size_t peers = 0;
    std::uint64_t traffic = 0;  // changes with nearly every message
  };
  Census census() const;

  const MatchQueue<Receive>& posted() const { return posted_; }
  const MatchQueue<Arrival>& unexpected() const { return unexpected_; }
  // Those that wait for their receive, or for room.
  std::vector<const Send*> open_sends() const;

  // Takes arrived packets and sends waiting ones. Returns whether anything happened.
  bool poll();
  // Whether a poll could do anything without an arrival.
  bool has_own_work() const { return loopback_.has_packets() || !backlogged_.empty(); }

  Service* service = nullptr;

 private:
  struct CachedPeer {
    PeerId id{0, -1};
    Peer* peer = nullptr;
  };
  class Fetch;
  using Id = struct TransferId*;

  // An unexpected message costs its receiver its bytes and some bookkeeping.
  static constexpr std::size_t credit_for(std::size_t bytes) { return bytes + 256; }

  // A buffer with no gaps takes any bytes, since programs send MPI_BYTE and MPI_PACKED to those of other types.
  WEFT_INLINE static bool surely_fits(std::size_t bytes, const Buffer& buffer) {
    return bytes == buffer.bytes() || (bytes < buffer.bytes() && buffer.is_dense());
  }

  Peer& find_peer(PeerId id);
  void note_backlog(Peer& peer);
  bool flush(Peer& peer);
  void finish_when_out(Peer& peer, Request& request);
  void notify(Peer& peer, const Peer::Notice& notice);

  WEFT_INLINE void repay(Peer& peer, std::size_t bytes) {
    peer.owed += credit_for(bytes);
    if (peer.owed >= peer.most_owed) [[unlikely]] {
      return_credit(peer);
    }
  }
  void return_credit(Peer& peer);

  // The sending end.
  static bool try_send_packed(Peer& to, const Header& header, const Buffer& buffer, std::size_t offset);
  static bool try_send_part(Send& send, const Header& header);
  bool try_announce(Send& send);
  bool try_register(Send& send, Offer& offer);
  void unregister(Send& send);
  bool try_supply(Send& send, PacketKind kind) const;
  bool flush_sends(Peer& peer);
  Send& find_send(int id) const;
  void release(Send& send);
  void on_accept(const Header& header, const Accept& accept);
  void on_withdrawn(int id);

  // The receiving end.
  std::byte* place(Link& link, const Header& header) override;
  void deliver(Link& link, const Header& header, const std::byte* body) override;
  void deliver_other(Peer& peer, const Header& header, const std::byte* body);
  Arrival& hold(Peer& peer, const Header& header, const Offer& offer);
  void hold_whole(Peer& peer, const Header& header, const std::byte* body);
  void note_match(Receive& receive, Peer& from, const Envelope& envelope, std::size_t bytes);
  void take_whole(Receive& receive, Peer& peer, const Envelope& envelope, const std::byte* body, std::size_t bytes);
  void take_push(Receive& receive, Peer& peer, PacketKind kind, const Offer& offer);
  void take_offer(Receive& receive, Peer& peer, const Offer& offer, const std::byte* loan);
  bool try_fetch(Receive& receive, Peer& peer, const Offer& offer);
  Method choose_method(Receive& receive, Peer& peer, const Offer& offer);
  Receive& find_receive(int id) const;
  static void store(Receive& receive, const std::byte* body, std::size_t bytes);
  void on_offer(Peer& peer, const Header& header, const std::byte* body);
  void on_data(Peer& peer, const Header& header, const std::byte* body);
  void on_pushed_data(Peer& peer, const std::byte* body, std::size_t bytes);
  void on_withdraw(Peer& peer, int send_id);
  void finish_if_complete(Receive& receive, Peer& peer);
  void finish_behind_notices(Receive& receive, Peer& peer);

  Device* device_;
  Pool& pool_;
  const Traits traits_;
  const bool is_shared_memory_;
  const bool is_crowded_;
  const std::size_t window_;  // the credit that each peer starts with
  const std::size_t immediate_limit_;
  std::size_t immediate_bound_ = immediate_limit_ + 1;  // only shorter messages go with no request
  const int direct_looks_;
  std::unique_ptr<Tap> tap_;

  MatchQueue<Receive> posted_;
  MatchQueue<Arrival> unexpected_;
  std::vector<Peer*> backlogged_;
  std::array<CachedPeer, 64> cache_;
  FlatMap<std::unique_ptr<Peer>> peers_;
  Loopback loopback_;
  HandleTable<Send, Id> sends_{nullptr, 1};
  HandleTable<Receive, Id> receives_{nullptr, 1};
};

}  // namespace weft
