// The sending end of the message protocol.
#include <algorithm>

#include "mpi/p2p/gpu_lane.hpp"
#include "mpi/p2p/messenger.hpp"

namespace weft {

void Send::cancel() { messenger.cancel(*this); }

void Send::on_complete() {
  --borrowed;
  messenger.finish_if_done(*this);
}

void Messenger::start(Send& send) {
  if (tap_) tap_->on_send(send);
  Peer& peer = send.peer;
  // A rank that only sends has had no reason to read the credit that came back.
  if (send.buffer.bytes() <= traits_.eager_limit && peer.credit < credit_for(send.buffer.bytes())) poll();
  send.is_queued = true;
  peer.announcing.push_back(send);
  if (peer.announcing.front() == &send) flush_sends(peer);
  if (peer.has_backlog()) note_backlog(peer);
}

bool Messenger::flush_sends(Peer& peer) {
  bool happened = false;
  const auto drain = [&](auto& queue, PacketKind kind) {
    while (Send* send = queue.front()) {
      const auto before = std::pair(send->is_announced, send->supplied);
      const bool is_out = (send->is_announced || try_announce(*send)) && try_supply(*send, kind);
      happened = happened || before != std::pair(send->is_announced, send->supplied);
      if (!is_out) return;
      queue.remove(*send);
      send->is_queued = false;
      if (std::exchange(send->wants_withdrawal, false)) cancel(*send);
      finish_if_done(*send);
    }
  };
  drain(peer.announcing, PacketKind::pushed_data);
  drain(peer.streaming, PacketKind::data);
  return happened;
}

bool Messenger::try_announce(Send& send) {
  Peer& peer = send.peer;
  if (!send.label.empty()) [[unlikely]] {
    const std::size_t length = std::min(send.label.size(), traits_.max_packet);
    if (!try_send_packet(peer.link, envelope_header(PacketKind::label, send.envelope, length), send.label.data())) {
      return false;
    }
    send.label.clear();
  }
  const std::size_t bytes = send.buffer.bytes();
  // Each packet of a push would be a copy of its own out of a GPU.
  const bool is_eager = bytes <= (send.buffer.gpu() != nullptr ? immediate_limit_ : traits_.eager_limit) &&
                        peer.credit >= credit_for(bytes);
  const bool awaits_match = !is_eager || send.mode == SendMode::synchronous;
  if (!awaits_match && bytes <= traits_.max_packet) {
    if (!try_send_part(send, envelope_header(PacketKind::whole, send.envelope, bytes))) return false;
  } else {
    if (awaits_match && send.id == 0) send.id = sends_.to_int(sends_.add(&send));
    LendingOffer body;
    Offer& offer = body.offer = {.bytes = bytes, .send_id = send.id};
    if (!is_eager && send.buffer.is_contiguous() && !try_register(send, offer)) {
      offer.exposure = Exposure::to_link;
      offer.key = peer.link.expose(send.buffer.region(0, bytes));
    } else if (Gpu* gpu = send.buffer.gpu();
               !is_eager && gpu != nullptr && gpu->lane(peer).lend(send.buffer, body.loan)) {
      offer.exposure = Exposure::by_loan;
    }
    const PacketKind pushing = awaits_match ? PacketKind::push_and_await_match : PacketKind::push;
    const Header header = envelope_header(is_eager ? pushing : PacketKind::offer, send.envelope,
                                          offer.exposure == Exposure::by_loan ? sizeof body : sizeof offer);
    if (!try_send_packet(peer.link, header, &body)) return false;
  }
  if (is_eager) {
    peer.credit -= credit_for(bytes);
    send.wanted = bytes;
  }
  if (!awaits_match) release(send);
  send.is_announced = true;
  return true;
}

bool Messenger::try_supply(Send& send, PacketKind kind) const {
  if (Gpu* gpu = send.buffer.gpu(); gpu != nullptr && kind == PacketKind::data)
    return gpu->lane(send.peer).try_supply(send);
  while (send.supplied < send.wanted) {
    // The receiver has nothing to unpack until the first packet is packed, so scattered data starts with short ones.
    const std::size_t ramp = send.buffer.is_dense() ? send.wanted : send.supplied + 4096;
    const std::size_t bytes = std::min({send.wanted - send.supplied, ramp, traits_.max_packet});
    if (!try_send_part(send, control_header(kind, send.receive_id, 0, bytes))) return false;
  }
  return true;
}

bool Messenger::try_send_part(Send& send, const Header& header) {
  if (send.buffer.is_contiguous()) {
    const Result result = send.peer.link.send(header, send.buffer.region(send.supplied, header.length), send);
    if (result == Result::retry) return false;
    if (result == Result::pending) ++send.borrowed;
  } else if (!try_send_packed(send.peer, header, send.buffer, send.supplied)) {
    return false;
  }
  send.supplied += header.length;
  return true;
}

bool Messenger::try_send_packed(Peer& to, const Header& header, const Buffer& buffer, std::size_t offset) {
  std::byte* space = to.link.reserve(header.length);
  if (space == nullptr) return false;
  buffer.pack(offset, space, header.length);
  to.link.commit(header);
  return true;
}

Send& Messenger::find_send(int id) const {
  Send* send = sends_.find(sends_.from_int(id));
  require_of_packet(send != nullptr);
  return *send;
}

void Messenger::release(Send& send) {
  if (send.id != 0) {
    sends_.remove(sends_.from_int(send.id));
    // The number is free again, so a withdrawal that is still waiting could hit another send.
    std::erase_if(send.peer.notices, [&](const Peer::Notice& notice) {
      return kind_of(notice.header) == PacketKind::withdraw && notice.header.source == send.id;
    });
  }
  if (send.registered) unregister(send);
  send.id = 0;
  send.is_released = true;
}

void Messenger::finish_if_done(Send& send) {
  if (send.is_released && !send.is_queued && send.borrowed == 0) finish_when_out(send.peer, send);
}

void Messenger::on_accept(const Header& header, const Accept& accept) {
  Send& send = find_send(header.source);
  Peer& peer = send.peer;
  const std::size_t wanted = header.context;
  require_of_packet(wanted <= send.buffer.bytes() && (accept.wants_put == 0 || send.buffer.is_contiguous()));
  if (accept.is_final != 0) release(send);
  if (wanted > send.wanted) {
    send.wanted = wanted;
    send.receive_id = accept.receive_id;
    send.wants_blocks = accept.wants_blocks != 0 && peer.near != nullptr;
    // Packets are the way out of any trouble here: they carry the same bytes again.
    if (accept.wants_put != 0 && peer.link.put(send.buffer.region(0, wanted), accept.key) == Result::done &&
        try_send_packet(peer.link, control_header(PacketKind::written, send.receive_id, wanted))) {
      send.supplied = wanted;
    } else if (!send.is_queued) {
      send.is_queued = true;
      peer.streaming.push_back(send);
      note_backlog(peer);
    }
  }
  finish_if_done(send);
}

void Messenger::cancel(Send& send) {
  if (!send.is_announced) {
    send.peer.announcing.remove(send);
    send.outcome.was_cancelled = true;
    release(send);
    send.finish();
  } else if (send.is_queued) {
    send.wants_withdrawal = true;  // once the rest of its push is out
  } else if (!send.is_released) {
    notify(send.peer, {.header = control_header(PacketKind::withdraw, send.id), .accept = {}});
  }
}

void Messenger::on_withdrawn(int id) {
  Send& send = find_send(id);
  send.outcome.was_cancelled = true;
  release(send);
  finish_if_done(send);
}

}  // namespace weft
