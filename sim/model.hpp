// What a simulated machine is like. It is all plain data, which the launcher copies into shared memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "sim/time.hpp"
#include "sim/topology.hpp"

namespace weft::sim {

// A time that depends on a packet's size: straight between its points, and level beyond them.
class Curve {
 public:
  static constexpr std::size_t max_points = 32;

  struct Point {
    std::uint64_t bytes = 0;
    Time time{};
  };

  Curve() = default;
  explicit Curve(Time constant) { add(0, constant); }

  // Sizes must rise.
  void add(std::uint64_t bytes, Time time) { points_.at(count_++) = {bytes, time}; }

  std::span<const Point> points() const { return {points_.data(), count_}; }
  Time at(std::uint64_t bytes) const;
  // The same, but beyond the last point it grows in proportion to the size.
  Time growing_at(std::uint64_t bytes) const;
  Time least() const;

 private:
  std::array<Point, max_points> points_{};
  std::size_t count_ = 0;
};

// Links are crossed millions of times a second, and std::chrono::round is slow.
inline Time time_for(std::uint64_t bytes, double bandwidth) {
  const double picoseconds = static_cast<double>(bytes) * 1e12 / bandwidth + 0.5;
  return Time(static_cast<std::int64_t>(std::min(picoseconds, static_cast<double>(end_of_time.count()))));
}

// The cost of a packet between two ranks, in the manner of LogGP.
struct Path {
  Curve send_overhead;     // the sender's processor is busy
  Curve latency;           // nothing is busy
  Curve gap;               // the least time from this packet's start to that of the sender's next
  Curve receive_overhead;  // the receiver's processor is busy
  Curve stream_delay;      // how far a long message has fallen behind the wire, by the bytes sent so far
  double bandwidth = 0;    // bytes a second on each link
  std::uint64_t framing = 0;
  std::uint64_t frame_payload = 0;  // 0 if packets are not cut into frames
  std::uint64_t frame_overhead = 0;
  std::uint64_t cell_payload = 1;
  std::uint64_t cell_size = 1;

  std::uint64_t wire_bytes(std::uint64_t bytes) const;
  // How long a packet occupies each link of its route.
  Time wire_time(std::uint64_t bytes) const { return time_for(wire_bytes(bytes), bandwidth); }
  // From one packet of a stream to the next.
  Time pace(std::uint64_t bytes) const {
    return std::max({send_overhead.at(bytes), gap.at(bytes), wire_time(bytes), receive_overhead.at(bytes)});
  }
  // From the start of the send to the end of the receive, through one switch with no other traffic.
  Time one_way(std::uint64_t bytes) const;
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
  Time adapter_gap{};     // the least time between any two packets that leave a node
  std::uint64_t packet_size = 0;
  std::uint64_t eager_limit = 0;
  Offload remote_dma;
  Offload atomics;
  Offload broadcast;
  double node_speed = 1;
  double memory_bandwidth = 0;  // that all packets within a node share; 0 for no limit
  Graph graph;                  // if that is the topology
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
  double speed_of(int rank) const {
    return network.node_speed * (is_graph() ? network.graph.vertices[node_of(rank)].speed : 1);
  }
  std::string node_name(int node) const;
  bool is_graph() const { return network.topology.shape == Topology::Shape::graph; }
  const Path& path(int from, int to) const {
    return share_node(from, to) ? network.within_node : network.between_nodes;
  }
  // The path that sets the pace of the whole job.
  const Path& longest_path() const { return path(0, ranks - 1); }

  // Nothing that a rank does reaches the network sooner than this, so ranks this close in time may run at once.
  Time lookahead() const;
};

}  // namespace weft::sim
