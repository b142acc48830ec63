// What happens in a simulation, and the queue that orders it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>

#include "sim/arena.hpp"
#include "sim/links.hpp"
#include "sim/time.hpp"

namespace weft::sim {

// Travels with a packet's body and means nothing to the simulator.
using Label = std::array<std::byte, 24>;

struct Packet {
  int source = 0;
  int destination = 0;
  std::uint64_t size = 0;    // of the body
  std::uint64_t credit = 0;  // if not 0, the packet only reopens this much of a window, and uses no link
  Ref body = Ref::none;
  Label label{};
};

struct Event {
  enum class Kind : std::uint8_t { hop, arrival, alarm };

  Kind kind = Kind::hop;
  Time time{};
  std::uint64_t sequence = 0;  // among its source's events
  Packet packet{};             // of an alarm, only the source
  Transit transit{};
  Ref next = Ref::none;  // in the queue or in an inbox
  Ref other = Ref::none;

  auto order() const { return std::tuple(time, packet.source, sequence); }
};

// A skew heap threaded through the events, so it needs no memory of its own and has no limit.
class EventQueue {
 public:
  EventQueue(const Arena& arena, Ref& root) : arena_(arena), root_(root) {}

  Time next_time() const { return root_ == Ref::none ? never : at(root_).time; }

  void push(Ref event) {
    at(event).next = at(event).other = Ref::none;
    merge(root_, event);
  }

  Ref pop() {
    const Ref first = root_;
    merge(at(first).next, at(first).other);
    return first;
  }

 private:
  Event& at(Ref event) const { return arena_.at<Event>(event); }

  void merge(Ref one, Ref two) {
    Ref* slot = &root_;
    while (one != Ref::none && two != Ref::none) {
      if (at(two).order() < at(one).order()) std::swap(one, two);
      Event& earlier = at(one);
      *slot = one;
      slot = &earlier.next;
      one = std::exchange(earlier.other, earlier.next);
    }
    *slot = one != Ref::none ? one : two;
  }

  const Arena& arena_;
  Ref& root_;
};

}  // namespace weft::sim
