// The receiving end of the message protocol.
#include <algorithm>
#include <utility>

#include "mpi/datatype/queries.hpp"
#include "mpi/p2p/gpu_lane.hpp"
#include "mpi/p2p/messenger.hpp"

namespace weft {
namespace {

// A message this long pushes its own start out of any cache before its end has come.
constexpr std::size_t larger_than_cache = std::size_t{12} << 20;
// Below this, a call to the system costs more than the second copy that it saves.
constexpr std::size_t worth_remote_access = std::size_t{32} << 10;

bool is_push(PacketKind kind) { return kind == PacketKind::push || kind == PacketKind::push_and_await_match; }

Peer::Notice accept_notice(const Offer& offer, std::size_t wanted, const Accept& accept, Request* finishes = nullptr) {
  return {control_header(PacketKind::accept, offer.send_id, wanted, sizeof accept), accept, finishes};
}

WEFT_COLD void note_misfit(Receive& receive, std::size_t bytes) {
  if (bytes < receive.buffer.bytes()) {
    if (elements_in(bytes, *receive.type)) return;
    receive.error = std::make_unique<Error>(
        MPI_ERR_TYPE, text("the message from rank ", receive.outcome.source, " has ", bytes,
                           " bytes, which end inside an element of ", receive.type->label(), "; the types differ"));
    return;
  }
  receive.error = std::make_unique<Error>(MPI_ERR_TRUNCATE,
                                          text("the message from rank ", receive.outcome.source, " has ", bytes,
                                               " bytes, but the receive buffer has room for ", receive.buffer.bytes()));
  receive.outcome.bytes = receive.buffer.bytes();
}

}  // namespace

void Receive::cancel() { messenger.cancel(*this); }

void Messenger::cancel(Receive& receive) {
  if (receive.is_matched) return;
  posted_.remove(receive);
  receive.outcome.was_cancelled = true;
  receive.finish();
}

WEFT_INLINE void Messenger::note_match(Receive& receive, Peer& from, const Envelope& envelope, std::size_t bytes) {
  receive.is_matched = true;
  receive.outcome = {envelope.source, envelope.tag, bytes};
  if (!surely_fits(bytes, receive.buffer)) note_misfit(receive, bytes);
  if (tap_) [[unlikely]] {
    tap_->on_match(receive, from, envelope, bytes);
  }
}

WEFT_INLINE void Messenger::take_whole(Receive& receive, Peer& peer, const Envelope& envelope, const std::byte* body,
                                       std::size_t bytes) {
  note_match(receive, peer, envelope, bytes);
  receive.buffer.unpack(0, body, receive.outcome.bytes);
  repay(peer, bytes);
  receive.finish();
}

void Messenger::deliver(Link& link, const Header& header, const std::byte* body) {
  Peer& from = link.owner != nullptr ? *static_cast<Peer*>(link.owner) : find_peer(link.peer());
  if (kind_of(header) != PacketKind::whole) return deliver_other(from, header, body);
  const Envelope envelope = envelope_of(header);
  if (Receive* receive = posted_.first_accepting(envelope)) {
    posted_.remove(*receive);
    take_whole(*receive, from, envelope, body, header.length);
  } else {
    hold_whole(from, header, body);
  }
}

WEFT_NOINLINE void Messenger::hold_whole(Peer& peer, const Header& header, const std::byte* body) {
  copy_bytes(hold(peer, header, {.bytes = std::uint64_t{header.length}}).data(), body, header.length);
}

WEFT_NOINLINE void Messenger::deliver_other(Peer& peer, const Header& header, const std::byte* body) {
  switch (kind_of(header)) {
    case PacketKind::offer:
    case PacketKind::push:
    case PacketKind::push_and_await_match: return on_offer(peer, header, body);
    case PacketKind::pushed_data: return on_pushed_data(peer, body, header.length);
    case PacketKind::accept: return on_accept(header, read_body<Accept>(header, body));
    case PacketKind::data:
    case PacketKind::block: return on_data(peer, header, body);
    case PacketKind::block_read: require_of_packet(peer.unreturned_blocks-- > 0); return;
    case PacketKind::written: {
      Receive& receive = find_receive(header.source);
      require_of_packet(header.context <= receive.expected);
      receive.arrived = header.context;
      return finish_if_complete(receive, peer);
    }
    case PacketKind::withdraw: return on_withdraw(peer, header.source);
    case PacketKind::withdrawn: return on_withdrawn(header.source);
    case PacketKind::credit: peer.credit += header.context; return;
    case PacketKind::one_sided: require_of_packet(service != nullptr); return service->serve(peer.link, header, body);
    case PacketKind::label:
      if (tap_) tap_->on_label(peer, envelope_of(header), {reinterpret_cast<const char*>(body), header.length});
      return;
    default: require_of_packet(false);
  }
}

Arrival& Messenger::hold(Peer& peer, const Header& header, const Offer& offer) {
  const std::size_t bytes =
      kind_of(header) == PacketKind::offer ? header.length - sizeof offer : std::size_t{offer.bytes};
  auto* arrival =
      new (pool_.allocate(sizeof(Arrival) + bytes)) Arrival(envelope_of(header), peer, kind_of(header), offer);
  unexpected_.push(*arrival);
  if (tap_) tap_->on_hold(*arrival);
  return *arrival;
}

void Messenger::on_offer(Peer& peer, const Header& header, const std::byte* body) {
  const PacketKind kind = kind_of(header);
  const bool has_loan = header.length == sizeof(LendingOffer);
  const Offer offer = has_loan ? read_body<LendingOffer>(header, body).offer : read_body<Offer>(header, body);
  const std::byte* const loan = body + sizeof offer;
  require_of_packet(has_loan == (offer.exposure == Exposure::by_loan) && (!has_loan || kind == PacketKind::offer));
  require_of_packet(peer.push_receive == nullptr && peer.push_arrival == nullptr &&
                    (!is_push(kind) || offer.bytes <= traits_.eager_limit));
  Receive* receive = posted_.first_accepting(envelope_of(header));
  if (receive == nullptr) {
    Arrival& arrival = hold(peer, header, offer);
    if (has_loan) copy_bytes(arrival.data(), loan, sizeof(Loan));
    if (is_push(kind) && offer.bytes > 0) peer.push_arrival = &arrival;
    return;
  }
  posted_.remove(*receive);
  note_match(*receive, peer, envelope_of(header), offer.bytes);
  if (!is_push(kind)) return take_offer(*receive, peer, offer, loan);
  take_push(*receive, peer, kind, offer);
  peer.push_receive = receive;
  on_pushed_data(peer, nullptr, 0);
}

void Messenger::start(Receive& receive, Arrival& arrival) {
  if (tap_) tap_->on_take(receive, arrival);
  Peer& peer = arrival.peer;
  const std::size_t bytes = arrival.offer.bytes;
  if (arrival.kind == PacketKind::whole) {
    take_whole(receive, peer, arrival.envelope, arrival.data(), bytes);
  } else if (arrival.kind == PacketKind::offer) {
    note_match(receive, peer, arrival.envelope, bytes);
    take_offer(receive, peer, arrival.offer, arrival.data());
  } else {
    note_match(receive, peer, arrival.envelope, bytes);
    take_push(receive, peer, arrival.kind, arrival.offer);
    store(receive, arrival.data(), arrival.arrived);
    if (peer.push_arrival == &arrival) {
      peer.push_arrival = nullptr;
      peer.push_receive = &receive;
    } else {
      finish_behind_notices(receive, peer);
    }
  }
  Pool::free(&arrival);
}

void Messenger::take_push(Receive& receive, Peer& peer, PacketKind kind, const Offer& offer) {
  receive.arrived = 0;
  receive.expected = offer.bytes;
  receive.has_notified = kind == PacketKind::push_and_await_match;
  if (receive.has_notified) notify(peer, accept_notice(offer, 0, {.is_final = 1}));
  repay(peer, offer.bytes);
}

void Messenger::on_pushed_data(Peer& peer, const std::byte* body, std::size_t bytes) {
  if (Receive* receive = peer.push_receive) {
    store(*receive, body, bytes);
    if (receive->arrived < receive->expected) return;
    peer.push_receive = nullptr;
    return finish_behind_notices(*receive, peer);
  }
  Arrival* arrival = peer.push_arrival;
  require_of_packet(arrival != nullptr && bytes <= arrival->offer.bytes - arrival->arrived);
  copy_bytes(arrival->data() + arrival->arrived, body, bytes);
  arrival->arrived += static_cast<std::uint32_t>(bytes);
  if (arrival->arrived == arrival->offer.bytes) peer.push_arrival = nullptr;
}

void Messenger::on_data(Peer& peer, const Header& header, const std::byte* body) {
  Receive& receive = find_receive(header.source);
  Gpu* const gpu = receive.buffer.gpu();
  const bool is_block = kind_of(header) == PacketKind::block;
  if (gpu == nullptr && !is_block) {
    store(receive, body, header.length);
  } else {
    const std::size_t bytes = is_block ? std::size_t{header.context} : std::size_t{header.length};
    require_of_packet(gpu != nullptr && bytes <= receive.expected - receive.arrived);
    is_block ? gpu->lane(peer).take_block(receive, header, body) : gpu->lane(peer).take_packet(receive, body, bytes);
    if (is_block) notify(peer, {.header = control_header(PacketKind::block_read, 0), .accept = {}});
    receive.arrived += bytes;
  }
  finish_if_complete(receive, peer);
}

// What does not fit the buffer is dropped: a truncated message is still drained.
void Messenger::store(Receive& receive, const std::byte* body, std::size_t bytes) {
  require_of_packet(bytes <= receive.expected - receive.arrived);
  const std::size_t offset = std::exchange(receive.arrived, receive.arrived + bytes);
  if (offset >= receive.outcome.bytes) return;
  const std::size_t kept = std::min(bytes, receive.outcome.bytes - offset);
  const Buffer& buffer = receive.buffer;
  if (buffer.is_contiguous() && buffer.start() + offset == body) return;
  if (buffer.is_contiguous() && receive.expected >= larger_than_cache) {
    copy_past_cache(buffer.start() + offset, body, kept, offset + kept == receive.outcome.bytes);
  } else {
    buffer.unpack(offset, body, kept);
  }
}

std::byte* Messenger::place(Link& link, const Header& header) {
  const Receive* receive = nullptr;
  if (kind_of(header) == PacketKind::data) receive = &find_receive(header.source);
  if (kind_of(header) == PacketKind::pushed_data) receive = peer(link.peer()).push_receive;
  const bool fits = receive != nullptr && receive->buffer.is_contiguous() &&
                    receive->arrived + header.length <= receive->outcome.bytes;
  return fits ? receive->buffer.start() + receive->arrived : nullptr;
}

Method Messenger::choose_method(Receive& receive, Peer& peer, const Offer& offer) {
  const std::size_t bytes = receive.outcome.bytes;
  receive.accepted_at = 0;
  if (offer.exposure != Exposure::to_link || !receive.buffer.is_contiguous() || bytes < worth_remote_access ||
      !peer.link.has_remote_access()) {
    return Method::packets;
  }
  // Without a core of its own, the sender is best left out of it.
  if (is_crowded_ || traits_.simulated || &peer.link == &loopback_) return Method::get;
  if (!peer.chooser) peer.chooser = std::make_unique<MethodChooser>();
  receive.accepted_at = device_->now();
  return peer.chooser->choose(bytes);
}

// The sender supplies the front of the message, and this end fetches the rest.
void Messenger::take_offer(Receive& receive, Peer& peer, const Offer& offer, const std::byte* loan) {
  if (offer.exposure == Exposure::to_adapter && try_fetch(receive, peer, offer)) return;
  const std::size_t bytes = receive.outcome.bytes;
  receive.method = choose_method(receive, peer, offer);
  receive.id = receives_.to_int(receives_.add(&receive));
  receive.has_notified = true;
  receive.arrived = 0;
  receive.expected = receive.method == Method::packets ? bytes : 0;
  if (receive.method == Method::split) {
    receive.expected = bytes / 2 / cache_line * cache_line;
    const RemoteKey key = peer.link.expose(receive.buffer.region(0, receive.expected));
    notify(peer, accept_notice(offer, receive.expected, {.receive_id = receive.id, .wants_put = 1, .key = key}));
  }
  receive.own_seconds = 0;
  if (receive.expected < bytes) {
    const RemoteKey rest{offer.key.address + receive.expected, offer.key.token};
    if (peer.link.get(receive.buffer.region(receive.expected, bytes - receive.expected), rest) != Result::done) {
      receive.expected = bytes;
    }
    if (receive.accepted_at != 0) receive.own_seconds = device_->now() - receive.accepted_at;
  }
  Gpu* const gpu = bytes > 0 ? receive.buffer.gpu() : nullptr;
  if (gpu != nullptr && offer.exposure == Exposure::by_loan && gpu->lane(peer).try_fetch(loan, receive.buffer, bytes)) {
    receive.expected = 0;
  }
  notify(peer, accept_notice(offer, receive.expected,
                             {.receive_id = receive.id, .is_final = 1, .wants_blocks = gpu != nullptr}));
  finish_if_complete(receive, peer);
}

Receive& Messenger::find_receive(int id) const {
  Receive* receive = receives_.find(receives_.from_int(id));
  require_of_packet(receive != nullptr);
  return *receive;
}

void Messenger::finish_if_complete(Receive& receive, Peer& peer) {
  if (receive.arrived < receive.expected) return;
  receives_.remove(receives_.from_int(receive.id));
  if (receive.accepted_at != 0) {
    // Messages that are under way together queue behind each other, and that time is not their method's.
    const double now = device_->now();
    const double since = std::max(receive.accepted_at, std::exchange(peer.last_timed_at, now));
    peer.chooser->record(receive.method, receive.outcome.bytes, std::max(now - since, receive.own_seconds),
                         receive.own_seconds);
  }
  finish_behind_notices(receive, peer);
}

// The sender waits for this receive's answer, and the program may not call MPI again for long once it is finished.
void Messenger::finish_behind_notices(Receive& receive, Peer& peer) {
  if (!receive.has_notified) return receive.finish();
  if (peer.notices.empty()) return finish_when_out(peer, receive);
  notify(peer, {control_header(PacketKind::credit, 0), {}, &receive});
}

void Messenger::on_withdraw(Peer& peer, int send_id) {
  Arrival* arrival = unexpected_.first_that(
      [&](const Arrival& candidate) { return &candidate.peer == &peer && candidate.offer.send_id == send_id; });
  if (arrival == nullptr) return;
  require_of_packet(arrival != peer.push_arrival);
  unexpected_.remove(*arrival);
  if (is_push(arrival->kind)) repay(peer, arrival->offer.bytes);
  Pool::free(arrival);
  notify(peer, {.header = control_header(PacketKind::withdrawn, send_id), .accept = {}});
}

}  // namespace weft
