// What a simulated machine is like. It is all plain data, which the launcher copies into shared memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/time.hpp"

namespace weft::sim {

// A time that depends on a packet's size: straight between its points, and level beyond them.
class Curve {
 public:
  static constexpr std::size_t max_points = 32;

  Curve() = default;
  explicit Curve(Time constant) { add(0, constant); }

  // Sizes must rise.
  void add(std::uint64_t bytes, Time time) { points_.at(count_++) = {bytes, time}; }

  Time at(std::uint64_t bytes) const;
  Time least() const;

 private:
  struct Point {
    std::uint64_t bytes = 0;
    Time time{};
  };

  std::array<Point, max_points> points_{};
  std::size_t count_ = 0;
};

// The cost of a packet between two ranks, in the manner of LogGP.
struct Path {
  Curve send_overhead;     // the sender's processor is busy
  Curve latency;           // nothing is busy
  Curve gap;               // the least time from this packet's start to that of the sender's next
  Curve receive_overhead;  // the receiver's processor is busy
  double bandwidth = 0;    // bytes a second on each link
  std::uint64_t framing = 0;
  std::uint64_t cell_payload = 1;
  std::uint64_t cell_size = 1;

  // How long a packet occupies each link of its route.
  Time wire_time(std::uint64_t bytes) const;
  // From the start of the send to the end of the receive, through one switch with no other traffic.
  Time one_way(std::uint64_t bytes) const;
};

struct Topology {
  enum class Shape : std::uint8_t { one_switch, fat_tree };

  Shape shape = Shape::one_switch;
  int arity = 0;  // of a fat tree: the links down from each switch
};

// What a node's adapter can do for another node with no help from its own ranks.
struct Offload {
  bool present = false;
  Time overhead{};  // the processor of the rank that asks is busy
  Curve latency;    // once for each operation, by its size, on top of its packets' time in the network
  Time gap{};       // the least time from the start of one operation to that of the next, at one adapter
};

struct Network {
  std::array<char, 64> name{};
  Path between_nodes;
  Path within_node;
  Topology topology;
  Time switch_latency{};  // for each switch after the first
  std::uint64_t packet_size = 0;
  std::uint64_t eager_limit = 0;
  Offload remote_dma;
  Offload atomics;
  Offload broadcast;
  double node_speed = 1;
};

struct Model {
  Network network;
  int ranks = 1;
  int ranks_per_node = 1;
  bool computing_counts = false;
  double speedup = 1;

  int node_of(int rank) const { return rank / ranks_per_node; }
  int nodes() const { return node_of(ranks - 1) + 1; }
  bool share_node(int one, int other) const { return node_of(one) == node_of(other); }
  // How many times faster than this machine the rank computes, before `speedup`.
  double speed_of(int /*rank*/) const { return network.node_speed; }
  const Path& path(int from, int to) const {
    return share_node(from, to) ? network.within_node : network.between_nodes;
  }
  // The path that sets the pace of the whole job.
  const Path& longest_path() const { return path(0, ranks - 1); }

  // Nothing that a rank does reaches the network sooner than this, so ranks this close in time may run at once.
  Time lookahead() const;
};

}  // namespace weft::sim
