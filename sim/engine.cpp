#include "sim/engine.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "sim/event_log.hpp"

namespace weft::sim {

Engine::Engine(const Model& model, SharedArrays& arrays)
    : model_(model),
      lookahead_(model.lookahead()),
      state_(arrays.take_one<State>()),
      ranks_(arrays.take<Rank>(model.ranks)),
      links_(model, arrays),
      running_(arrays, model.ranks),
      arena_(arrays),
      queue_(arena_, state_.queue) {}

std::optional<int> Engine::laggard() const {
  return running_.earliest() == never ? std::nullopt : std::optional(running_.earliest_rank());
}

void Engine::reach(int rank, Time time) {
  Rank& self = ranks_[rank];
  if (self.status != Status::running || time <= self.clock) return;
  check_in_range(time);
  self.clock = time;
  update_horizon(rank);
}

void Engine::send(const Packet& packet, Time start) {
  schedule({.kind = packet.credit != 0 ? Event::Kind::arrival : Event::Kind::hop,
            .time = start,
            .packet = packet,
            .transit = {.bytes = static_cast<std::uint32_t>(packet.size)}});
}

std::optional<Packet> Engine::receive(int rank, Time time) {
  Inbox& inbox = ranks_[rank].inbox;
  if (inbox.first == Ref::none || first_arrival(inbox) > time) return std::nullopt;
  return take_first(inbox).packet;
}

void Engine::append(Inbox& inbox, Ref packet) {
  at(packet).next = Ref::none;
  (inbox.first == Ref::none ? inbox.first : at(inbox.last).next) = packet;
  inbox.last = packet;
}

Event Engine::take_first(Inbox& inbox) {
  const Event event = at(inbox.first);
  arena_.release(std::exchange(inbox.first, event.next), sizeof(Event));
  if (event.packet.body != Ref::none) arena_.expect(event.packet.body, event.packet.size);
  if (event.next != Ref::none) arena_.expect(event.next, sizeof(Event));
  return event;
}

void Engine::release_body(const Packet& packet) {
  if (packet.body != Ref::none) arena_.release(packet.body, packet.size);
}

void Engine::catch_up(int rank) {
  if (status(rank) != Status::running || clock(rank) < state_.settled) return;
  if (clock(rank) >= std::min(horizon(), queue_.next_time())) suspend(rank, Status::catching_up, clock(rank));
}

void Engine::listen(int rank, Time deadline) {
  Rank& self = ranks_[rank];
  self.deadlocked = false;
  const Time next = std::min(first_arrival(self.inbox), first_arrival(self.adapter_inbox));
  if (next == never) {
    suspend(rank, Status::listening, deadline);
  } else {
    reach(rank, std::min(deadline, next));
  }
}

void Engine::step_away(int rank) {
  suspend(rank, Status::away, never);
  ++state_.away_ranks;
  drop_for_adapter(rank);
}

void Engine::come_back(int rank, Time time) {
  --state_.away_ranks;
  for (const Rank& other : ranks_) time = std::max(time, other.clock);
  std::vector<int> itself;
  resume(rank, time, itself);
}

void Engine::finish(int rank) {
  if (status(rank) == Status::finished) return;
  if (status(rank) == Status::away) --state_.away_ranks;
  suspend(rank, Status::finished, never);
  ++state_.finished_ranks;
  drop_for_adapter(rank);
  while (const std::optional<Packet> unread = receive(rank, never)) release_body(*unread);
}

void Engine::advance(std::vector<int>& resumed) {
  while (queue_.next_time() < horizon()) {
    const Ref event = queue_.pop();
    state_.latest_event.store(at(event).time, std::memory_order_relaxed);
    switch (at(event).kind) {
      case Event::Kind::hop: cross_links(event); break;
      case Event::Kind::fan_out: fan_out(event); break;
      case Event::Kind::arrival: arrive(event, resumed); break;
      case Event::Kind::alarm: sound(event, resumed); break;
    }
  }
  if (horizon() != never) state_.settled = horizon();
  if (horizon() == never && state_.away_ranks == 0 && unfinished_ranks() != 0) declare_deadlock(resumed);
}

// No rank can cause an event before this time.
Time Engine::horizon() const { return running_.earliest() == never ? never : running_.earliest() + lookahead_; }

void Engine::update_horizon(int rank) {
  const Rank& self = ranks_[rank];
  running_.set(rank, self.status == Status::running ? std::min(self.clock, first_arrival(self.adapter_inbox)) : never);
}

Ref Engine::store(const Event& event) {
  const Ref stored = arena_.allocate(sizeof(Event));
  std::construct_at(&at(stored), event);
  return stored;
}

Ref Engine::schedule(Event event) {
  check_in_range(event.time);
  event.sequence = ranks_[event.packet.source].events_made++;
  const Ref stored = store(event);
  queue_.push(stored);
  return stored;
}

void Engine::suspend(int rank, Status status, Time alarm) {
  Rank& self = ranks_[rank];
  self.alarm =
      alarm == never ? Ref::none : schedule({.kind = Event::Kind::alarm, .time = alarm, .packet = {.source = rank}});
  self.status = status;
  update_horizon(rank);
}

void Engine::resume(int rank, Time time, std::vector<int>& resumed) {
  Rank& self = ranks_[rank];
  self.status = Status::running;
  self.alarm = Ref::none;
  self.clock = std::max(self.clock, time);
  update_horizon(rank);
  resumed.push_back(rank);
}

void Engine::cross_links(Ref packet) {
  Event& event = at(packet);
  const Links::Progress next = links_.cross(event.transit, event.packet.source, event.packet.destination, event.time);
  check_in_range(next.time);
  event.time = next.time;
  if (next.arrived) event.kind = Event::Kind::arrival;
  queue_.push(packet);
}

void Engine::arrive(Ref packet, std::vector<int>& resumed) {
  Event& event = at(packet);
  Rank& receiver = ranks_[event.packet.destination];
  if (log_ != nullptr && event.packet.credit == 0) log_->note_arrival(event.time, event.packet);
  if (event.packet.role == Packet::Role::for_adapter) return arrive_at_adapter(packet, resumed);
  if (receiver.status == Status::finished) {
    release_body(event.packet);
    arena_.release(packet, sizeof(Event));
    return;
  }
  append(receiver.inbox, packet);
  if (receiver.is_attended && receiver.status != Status::catching_up && event.time < receiver.clock) {
    receiver.clock = event.time;
    update_horizon(event.packet.destination);
  }
  if (receiver.status == Status::listening) resume(event.packet.destination, event.time, resumed);
}

void Engine::sound(Ref alarm, std::vector<int>& resumed) {
  const int rank = at(alarm).packet.source;
  if (ranks_[rank].alarm == alarm) resume(rank, at(alarm).time, resumed);
  arena_.release(alarm, sizeof(Event));
}

void Engine::declare_deadlock(std::vector<int>& resumed) {
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) {
    if (status(rank) == Status::finished) continue;
    ranks_[rank].deadlocked = true;
    resume(rank, clock(rank), resumed);
  }
}

}  // namespace weft::sim
