#include "sim/adapter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "platform/text.hpp"

namespace weft::sim {
namespace {

using Action = Adapter::Action;

// A put this short is copied into its request, so its memory is free at once.
constexpr std::size_t inline_limit = 256;
constexpr std::size_t word = sizeof(std::uint64_t);

struct Operands {
  std::uint64_t operand = 0;
  std::uint64_t expected = 0;
};

bool is_atomic(Action action) { return action == Action::fetch_and_add || action == Action::compare_and_swap; }

const Offload& offload_for(const Network& network, Action action) {
  if (action == Action::broadcast) return network.broadcast;
  return is_atomic(action) ? network.atomics : network.remote_dma;
}

void apply_atomic(Action action, std::byte* target, const std::byte* body) {
  Operands operands;
  std::uint64_t value = 0;
  std::memcpy(&operands, body, sizeof operands);
  std::memcpy(&value, target, word);
  if (action == Action::compare_and_swap && value != operands.expected) return;
  value = action == Action::fetch_and_add ? value + operands.operand : operands.operand;
  std::memcpy(target, &value, word);
}

}  // namespace

// The label of a request, which its answer repeats.
struct Adapter::Note {
  Action action = Action::flush;
  bool is_answer = false;
  Refusal refusal = Refusal::none;
  std::uint8_t spare = 0;
  std::uint32_t bytes = 0;
  std::uint64_t key = 0;
  std::uint64_t address = 0;  // of a broadcast, its ticket
};

template <class Copy>
void Adapter::Pending::walk(std::size_t bytes, Copy copy) {
  for (std::size_t offset = 0; offset < bytes;) {
    std::span<std::byte>& run = memory[next_run];
    const std::size_t taken = std::min(run.size(), bytes - offset);
    if (taken != 0) copy(run.first(taken), offset);
    offset += taken;
    run = run.subspan(taken);
    if (run.empty()) ++next_run;
  }
}

Adapter::Adapter(World& world, int rank, const Port& port, Jitter& jitter)
    : network_(world.model.network),
      engine_(world.engine),
      totals_(world.seats[rank].totals),
      rank_(rank),
      port_(port),
      jitter_(jitter),
      latency_(std::max(network_.between_nodes.latency.at(0), engine_.lookahead())) {}

std::uint64_t Adapter::expose(std::span<std::byte> memory, unsigned rights) {
  exposed_[++last_key_] = {memory, rights};
  return last_key_;
}

// A broadcast is a message to the MPI layer, but one whose data the processor does not copy.
Time Adapter::overhead(const Network& network, Action action) {
  if (action == Action::flush) return {};
  const Time as_message = action == Action::broadcast ? network.between_nodes.send_overhead.at(0) : Time(0);
  return as_message + offload_for(network, action).overhead;
}

bool Adapter::start(Operation operation, Time now) {
  const int peer = operation.peer;
  const Action action = operation.action;
  if (action == Action::flush && !queues_.contains(peer) && !unreported_.contains(peer) && outcomes_.empty()) {
    return true;
  }
  Queue& queue = queues_[peer];
  Pending& pending = queue.waiting.emplace_back(Pending{std::move(operation)});
  if (action != Action::flush) {
    for (const std::span<std::byte> run : pending.memory) pending.size += run.size();
    const Time begin = std::max(now, next_start_);
    next_start_ = begin + network_.remote_dma.gap;
    pending.ready = begin + offload_for(network_, action).latency.at(pending.size);
  }
  feed(peer, queue, now);
  const bool is_over = action == Action::put && pending.size <= inline_limit && pending.is_sent;
  if (is_over) pending.ticket = nullptr;
  retire(peer, queue);
  return is_over;
}

// The rank's own window allows for a receiver that answers at once, but not for an adapter that outruns the processor.
std::uint64_t Adapter::window(int peer) const {
  const double on_the_way = std::min(0x1p26, network_.between_nodes.bandwidth * to_seconds(2 * latency_));
  return std::max(port_.window(peer), static_cast<std::uint64_t>(on_the_way) + 2 * Port::weight(network_.packet_size));
}

void Adapter::feed(int peer, Queue& queue, Time now) {
  const std::uint64_t room = window(peer);
  while (!queue.waiting.empty()) {
    Pending& pending = queue.waiting.front();
    if (pending.action != Action::flush) {
      const std::size_t bytes = std::min<std::size_t>(pending.size - pending.requested, network_.packet_size);
      if (queue.in_flight + Port::weight(bytes) > room) return;
      request_piece(queue, pending, bytes, now);
    }
    pending.is_sent = pending.requested == pending.size;
    if (pending.is_sent) queue.sent.splice(queue.sent.end(), queue.waiting, queue.waiting.begin());
  }
}

void Adapter::request_piece(Queue& queue, Pending& pending, std::size_t bytes, Time now) {
  Arena& arena = engine_.arena();
  const std::size_t carried = is_atomic(pending.action) ? sizeof(Operands) : pending.action == Action::put ? bytes : 0;
  const Ref body = carried == 0 ? Ref::none : arena.allocate(carried);
  if (is_atomic(pending.action)) {
    arena.at<Operands>(body) = {pending.operand, pending.expected};
  } else {
    pending.walk(carried, [&](std::span<std::byte> run, std::size_t offset) {
      std::ranges::copy(run, &arena.at<std::byte>(body) + offset);
    });
  }
  queue.last_start = std::max(queue.last_start, std::max(now, pending.ready) + latency_ + jitter_.next());
  const Note note{.action = pending.action,
                  .bytes = static_cast<std::uint32_t>(bytes),
                  .key = pending.key,
                  .address = pending.address + pending.requested};
  send(pending.peer, note, body, carried, queue.last_start);
  queue.in_flight += Port::weight(bytes);
  pending.requested += bytes;
  ++pending.unanswered;
}

void Adapter::send(int peer, const Note& note, Ref body, std::size_t bytes, Time start) {
  ++totals_.packets;
  totals_.bytes += bytes;
  engine_.send({.source = rank_,
                .destination = peer,
                .size = bytes,
                .body = body,
                .label = std::bit_cast<Label>(note),
                .role = Packet::Role::for_adapter},
               start);
}

void Adapter::broadcast(int first, int nodes, const Label& label, std::span<const std::byte> body, Ticket ticket,
                        Time now) {
  const Ref stored = engine_.arena().allocate(body.size());
  std::ranges::copy(body, &engine_.arena().at<std::byte>(stored));
  const Time start =
      std::max(next_broadcast_, now + latency_ + network_.broadcast.latency.at(body.size()) + jitter_.next());
  next_broadcast_ = start + network_.broadcast.gap;
  ++totals_.packets;
  totals_.bytes += body.size();
  const Note receipt{
      .action = Action::broadcast, .is_answer = true, .address = reinterpret_cast<std::uintptr_t>(ticket)};
  engine_.broadcast({.source = rank_,
                     .destination = first,
                     .size = body.size(),
                     .body = stored,
                     .label = label,
                     .role = Packet::Role::broadcast,
                     .nodes = nodes},
                    std::bit_cast<Label>(receipt), start);
}

void Adapter::serve(Time now) {
  while (const std::optional<Event> arrival = engine_.receive_for_adapter(rank_, now)) {
    const auto note = std::bit_cast<Note>(arrival->packet.label);
    if (note.action == Action::broadcast) {
      outcomes_.push_back({reinterpret_cast<Ticket>(static_cast<std::uintptr_t>(note.address)), {}});
    } else if (note.is_answer) {
      take_answer(arrival->packet, note, arrival->time);
    } else {
      answer(arrival->packet, note, arrival->time);
    }
    engine_.release_body(arrival->packet);
  }
}

Adapter::Refusal Adapter::check(const Note& request) const {
  const auto found = exposed_.find(request.key);
  if (found == exposed_.end()) return Refusal::key;
  const auto& [memory, rights] = found->second;
  const std::uint64_t offset = request.address - reinterpret_cast<std::uintptr_t>(memory.data());
  if (offset > memory.size() || request.bytes > memory.size() - offset) return Refusal::range;
  if ((rights & right_to(request.action)) == 0) return Refusal::right;
  return is_atomic(request.action) && request.address % word != 0 ? Refusal::alignment : Refusal::none;
}

void Adapter::answer(const Packet& packet, Note note, Time now) {
  Arena& arena = engine_.arena();
  note.is_answer = true;
  note.refusal = check(note);
  Ref body = Ref::none;
  if (note.refusal == Refusal::none && note.bytes != 0) {
    auto* memory = reinterpret_cast<std::byte*>(static_cast<std::uintptr_t>(note.address));
    if (note.action == Action::put) {
      std::memcpy(memory, &arena.at<std::byte>(packet.body), note.bytes);
    } else {
      body = arena.allocate(note.bytes);
      std::memcpy(&arena.at<std::byte>(body), memory, note.bytes);
    }
    if (is_atomic(note.action)) apply_atomic(note.action, memory, &arena.at<std::byte>(packet.body));
    was_written_ = was_written_ || note.action != Action::get;
  }
  const Time begin = std::max(now, next_answer_);
  next_answer_ = begin + (is_atomic(note.action) ? network_.atomics.gap : Time(0));
  send(packet.source, note, body, body == Ref::none ? 0 : note.bytes, begin + latency_);
}

void Adapter::take_answer(const Packet& packet, const Note& note, Time now) {
  Queue& queue = queues_.at(packet.source);
  Pending& pending = queue.sent.empty() ? queue.waiting.front() : queue.sent.front();
  if (note.refusal != Refusal::none) pending.refusal = note.refusal;
  if (pending.refusal == Refusal::none) {
    pending.walk(packet.size, [&](std::span<std::byte> run, std::size_t offset) {
      std::memcpy(run.data(), &engine_.arena().at<std::byte>(packet.body) + offset, run.size());
    });
  }
  --pending.unanswered;
  queue.in_flight -= Port::weight(note.bytes);
  feed(packet.source, queue, now);
  retire(packet.source, queue);
}

void Adapter::retire(int peer, Queue& queue) {
  for (; !queue.sent.empty() && queue.sent.front().unanswered == 0; queue.sent.pop_front()) {
    const Pending& pending = queue.sent.front();
    Refusal refusal = pending.refusal;
    if (pending.action == Action::flush && unreported_.contains(peer)) refusal = unreported_.extract(peer).mapped();
    if (pending.ticket != nullptr) {
      outcomes_.push_back({pending.ticket, describe(refusal, peer)});
    } else if (refusal != Refusal::none) {
      unreported_.try_emplace(peer, refusal);
    }
  }
  if (queue.sent.empty() && queue.waiting.empty()) queues_.erase(peer);
}

std::vector<Adapter::Outcome> Adapter::take_outcomes() {
  was_written_ = false;
  return std::exchange(outcomes_, {});
}

std::string Adapter::describe(Refusal refusal, int peer) {
  if (refusal == Refusal::none) return {};
  constexpr std::array causes = {"the memory is not registered", "it goes beyond the registered memory",
                                 "the memory is not registered for that use", "the word is not aligned"};
  return text("the adapter of rank ", peer, " refused a remote access: ", causes[static_cast<int>(refusal) - 1]);
}

}  // namespace weft::sim
