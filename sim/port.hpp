// What sending and receiving cost one rank, and how much it may have on the way to a peer.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/event.hpp"
#include "sim/model.hpp"

namespace weft::sim {

class Port {
 public:
  struct Departure {
    Time overhead{};  // the rank is busy
    Time start{};     // the packet enters its first link: at least Model::lookahead() from now
  };

  Port(const Model& model, int rank);

  // A rank's packets leave in the order of these calls.
  Departure send(const Packet& packet, Time now);
  Time receive_overhead(int source, std::uint64_t bytes) const { return way(source).path.receive_overhead.at(bytes); }

  // What a packet takes of its window: the memory that it ties up.
  static std::uint64_t weight(std::uint64_t bytes) { return bytes + 128; }
  // Both ends of a pair get the same answer.
  std::uint64_t window(int peer) const {
    return graph_windows_.empty() || is_near(peer) ? way(peer).window : graph_windows_[peer / ranks_per_node_];
  }
  // How long the news takes that some of a window is free again.
  Time credit_delay(int peer) const;

 private:
  struct Way {
    const Path& path;
    std::uint64_t window = 0;
    Time next_start{};
  };

  // Full packets to one peer with one label, and no other between them: the pieces of a long message.
  struct Stream {
    int peer = 0;
    Label label{};
    std::uint64_t bytes = 0;
    Time end{};  // of its last packet on the wire
  };

  Time start_in_stream(const Path& path, const Packet& packet, Time earliest);
  bool is_near(int peer) const { return peer >= first_near_ && peer - first_near_ < ranks_per_node_; }
  const Way& way(int peer) const { return is_near(peer) ? near_ : far_; }

  int first_near_;
  int ranks_per_node_;
  std::uint64_t packet_size_;
  Time lookahead_;
  Way near_;
  Way far_;
  std::vector<std::uint64_t> graph_windows_;  // by node, where links are unlike
  Stream stream_;
};

}  // namespace weft::sim
