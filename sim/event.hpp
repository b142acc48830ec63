// What happens in a simulation.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/arena.hpp"
#include "sim/links.hpp"
#include "sim/time.hpp"

namespace weft::sim {

// Travels with a packet's body and means nothing to the simulator.
using Label = std::array<std::byte, 24>;

struct Packet {
  enum class Role : std::uint8_t { for_rank, for_adapter, broadcast };

  int source = 0;
  int destination = 0;
  std::uint64_t size = 0;    // of the body
  std::uint64_t credit = 0;  // if not 0, the packet only reopens this much of a window, and uses no link
  Ref body = Ref::none;
  Label label{};
  Role role = Role::for_rank;
  int nodes = 0;  // that a broadcast goes to, from the destination's on
};

struct Event {
  enum class Kind : std::uint8_t { hop, fan_out, arrival, alarm };

  Kind kind = Kind::hop;
  Time time{};
  std::uint64_t sequence = 0;  // among its source's events
  Packet packet{};             // of an alarm, only the source
  Transit transit{};
  Ref next = Ref::none;  // in an inbox; of a broadcast, its receipt
};

}  // namespace weft::sim
