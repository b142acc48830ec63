#include "mpi/check/messages.hpp"

#include <algorithm>
#include <utility>

namespace weft::check {
namespace {

// A receive may be far larger than any message, so only its front is watched until one comes.
constexpr std::size_t watched_front = 1024;

bool is_partitioned(const Envelope& envelope) {
  return envelope.context == Context::from_bits(envelope.context).partitioned();
}

bool is_collective(const Envelope& envelope) {
  return envelope.context == Context::from_bits(envelope.context).collective();
}

std::string front_of(const Buffer& room) {
  return room.gpu() != nullptr ? std::string() : digest_of(room, std::min(room.bytes(), watched_front));
}

// A program may ask to hear of a truncation, and go on.
bool handles_errors(const Process& process, const Envelope& envelope) {
  bool handles = false;
  process.comms.for_each([&](const Comm& comm) {
    if (comm.context.point_to_point() == envelope.context) {
      handles = comm.errhandler->action != Errhandler::Action::end_job;
    }
  });
  return handles;
}

}  // namespace

void Messages::forget(const void* caller) {
  std::erase_if(intents_, [&](const auto& entry) { return entry.first == caller; });
}

bool Messages::counts_in_balance(const Peer& peer, Mode mode) const {
  return mode == Mode::buffered && peer.link.peer().job == reporter_.process.self().job;
}

void Messages::on_send(Send& send) {
  const auto found = std::ranges::find_if(intents_, [&](const auto& entry) {
    return entry.second.to == &send.peer && entry.second.envelope == send.envelope;
  });
  if (found == intents_.end() && !is_partitioned(send.envelope)) return;
  const Buffer& data = found != intents_.end() ? found->second.data : send.buffer;
  const Mode mode = found != intents_.end() ? found->second.mode : Mode::synchronous;
  put_side(send.label, reporter_.side(reporter_.process.lock.call, "sends " + describe(data)));
  put_signature(send.label, signature_of(data));
  put_number(send.label, static_cast<std::uint64_t>(mode));
  if (counts_in_balance(send.peer, mode)) ++buffered_balance_;
  // The standard lets any such send wait for its receive, so a program that then hangs is wrong.
  if (mode == Mode::standard) {
    send.mode = SendMode::synchronous;
    send.is_held_by_check = true;
  }
  if (found != intents_.end()) intents_.erase(found);
}

void Messages::on_post(const Receive& receive) {
  if (is_collective(receive.envelope)) return;
  posted_[&receive] = {reporter_.process.lock.call, front_of(receive.buffer)};
}

void Messages::on_label(const Peer& from, const Envelope& envelope, std::string_view label) {
  Side sender = take_side(label);
  const Signature signature = take_signature(label);
  announced_[&from] = {envelope, Label{std::move(sender), signature, static_cast<Mode>(take_number(label))}};
}

std::optional<Messages::Label> Messages::take_label(const Peer& from, const Envelope& envelope) {
  const auto found = announced_.find(&from);
  // A send can be cancelled after its label has left.
  if (found == announced_.end() || found->second.envelope != envelope) return std::nullopt;
  std::optional<Label> label = std::exchange(found->second.label, std::nullopt);
  if (label && counts_in_balance(from, label->mode)) --buffered_balance_;
  return label;
}

void Messages::on_hold(const Arrival& arrival) {
  held_.erase(&arrival);
  std::optional<Label> label = take_label(arrival.peer, arrival.envelope);
  if (!label) return;
  if (label->mode == Mode::ready) {
    reporter_.stop("a ready send came before its receive was posted",
                   {label->sender, reporter_.side(reporter_.process.lock.call, "finds it with no receive")},
                   "Send in the standard mode, or have the receiver say that it has posted the receive.");
  }
  held_.emplace(&arrival, std::move(*label));
}

// An arrival is always taken within the call that receives it.
void Messages::on_take(const Receive& receive, const Arrival& arrival) {
  taking_ = &receive;
  posted_.erase(&receive);
  if (const auto held = held_.extract(&arrival)) compare(held.mapped(), receive, reporter_.process.lock.call);
}

void Messages::on_match(const Receive& receive, const Peer& from, const Envelope& envelope) {
  if (std::exchange(taking_, nullptr) == &receive || is_collective(envelope)) return;
  const auto posted = posted_.extract(&receive);
  const std::optional<Label> label = take_label(from, envelope);
  if (!label || !posted) return;
  const Call call = posted.mapped().call;
  compare(*label, receive, call);
  if (front_of(receive.buffer) == posted.mapped().digest) return;
  const KeptBuffer room(receive.buffer);
  const Claim* const writer = claims_.writing.overlapping(Footprint({&room, 1}));
  if (writer != nullptr && writer->is_shared()) return;
  report_change(reporter_, reporter_.side(call, "writes " + describe(receive.buffer)),
                reporter_.side(reporter_.process.lock.call, "finds it changed"));
}

void Messages::compare(const Label& label, const Receive& receive, Call call) {
  const Buffer& room = receive.buffer;
  if (can_take(room, label.signature)) return;
  if (label.signature.bytes <= room.bytes()) {
    reporter_.stop("a send and its receive differ in type",
                   {label.sender, reporter_.side(call, "expects " + describe(room))},
                   "Use the same datatype on both sides: MPI does not convert between types.");
  }
  if (handles_errors(reporter_.process, receive.envelope)) return;
  reporter_.stop("a message is longer than its receive buffer",
                 {label.sender, reporter_.side(call, "has room for " + describe(room))},
                 "Use the same datatype on both sides, and receive at least as many elements as are sent.");
}

std::optional<Side> Messages::sender_of(const Arrival& arrival) const {
  const auto found = held_.find(&arrival);
  return found != held_.end() ? std::optional(found->second.sender) : std::nullopt;
}

}  // namespace weft::check
