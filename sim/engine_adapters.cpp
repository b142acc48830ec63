// The engine's part in what adapters do: their inboxes, and the copies of a broadcast.
#include <algorithm>
#include <cstring>

#include "sim/engine.hpp"

namespace weft::sim {

std::optional<Event> Engine::receive_for_adapter(int rank, Time time) {
  Inbox& inbox = ranks_[rank].adapter_inbox;
  if (first_arrival(inbox) > time || inbox.first == Ref::none) return std::nullopt;
  const Event event = take_first(inbox);
  update_horizon(rank);
  return event;
}

void Engine::drop_for_adapter(int rank) {
  while (const std::optional<Event> unread = receive_for_adapter(rank, never)) release_body(unread->packet);
}

void Engine::arrive_at_adapter(Ref packet, std::vector<int>& resumed) {
  const int rank = at(packet).packet.destination;
  append(ranks_[rank].adapter_inbox, packet);
  if (!is_present(rank)) return drop_for_adapter(rank);
  if (status(rank) == Status::running) return update_horizon(rank);
  resume(rank, at(packet).time, resumed);
}

// The receipt waits beside the queue. It and the copies get their places in the sender's sequence now, because the
// sender may have sent any number of other packets by the time that they are made.
void Engine::broadcast(const Packet& packet, const Label& receipt, Time start) {
  const Ref stored = store({.kind = Event::Kind::arrival,
                            .packet = {.source = packet.source,
                                       .destination = packet.source,
                                       .label = receipt,
                                       .role = Packet::Role::for_adapter}});
  schedule({.kind = Event::Kind::fan_out, .time = start, .packet = packet, .next = stored});
  std::uint64_t& made = ranks_[packet.source].events_made;
  made += packet.nodes;
  at(stored).sequence = made++;
}

void Engine::fan_out(Ref broadcast) {
  const Event original = at(broadcast);
  const Packet& packet = original.packet;
  std::vector<int> receivers;
  for (int node = 0; node < packet.nodes; ++node) {
    const int rank = packet.destination + node * model_.ranks_per_node;
    if (rank != packet.source) receivers.push_back(rank);
  }
  const std::vector<Time> arrivals = links_.cross_to_all(packet.size, packet.source, receivers, original.time);
  Time last = original.time;
  for (std::size_t index = 0; index < receivers.size(); ++index) {
    Event copy{.kind = Event::Kind::arrival,
               .time = arrivals[index],
               .sequence = original.sequence + 1 + index,
               .packet = packet};
    copy.packet.destination = receivers[index];
    copy.packet.body = arena_.allocate(packet.size);
    std::memcpy(&arena_.at<std::byte>(copy.packet.body), &arena_.at<std::byte>(packet.body), packet.size);
    queue_.push(store(copy));
    last = std::max(last, copy.time);
  }
  // The switches merge the receivers' acknowledgements into one.
  at(original.next).time = last + model_.network.between_nodes.latency.at(0);
  queue_.push(original.next);
  release_body(packet);
  arena_.release(broadcast, sizeof(Event));
}

}  // namespace weft::sim
