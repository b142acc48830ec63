#include "sim/port.hpp"

#include <algorithm>

namespace weft::sim {
namespace {

// Wide enough never to slow a stream whose receiver keeps up, and no wider, since a small packet may have to queue
// behind all of it.
std::uint64_t window_for(const Network& network, const Path& path) {
  const std::uint64_t size = network.packet_size;
  const Time pace = std::max(
      {Time(1), path.send_overhead.at(size), path.gap.at(size), path.wire_time(size), path.receive_overhead.at(size)});
  const Time round_trip = path.one_way(size) + path.one_way(0) + 8 * network.switch_latency;
  const auto packets = static_cast<std::uint64_t>(std::min<std::int64_t>(round_trip / pace, 4096)) * 3 / 2 + 4;
  return std::max(packets, network.eager_limit / size + 2) * Port::weight(size);
}

}  // namespace

Port::Port(const Model& model, int rank)
    : first_near_(model.node_of(rank) * model.ranks_per_node),
      ranks_per_node_(model.ranks_per_node),
      lookahead_(model.lookahead()),
      near_{model.network.within_node, window_for(model.network, model.network.within_node)},
      far_{model.network.between_nodes, window_for(model.network, model.network.between_nodes)} {}

// The latency comes before the links. That is the same to a lone packet, and lets ranks run further ahead.
Port::Departure Port::send(int destination, std::uint64_t bytes, Time now) {
  Way& out = is_near(destination) ? near_ : far_;
  const Time overhead = out.path.send_overhead.at(bytes);
  const Time start = std::max({out.next_start, now + lookahead_, now + overhead + out.path.latency.at(bytes)});
  out.next_start = start + out.path.gap.at(bytes);
  return {.overhead = overhead, .start = start};
}

Time Port::credit_delay(int peer) const { return std::max(lookahead_, way(peer).path.latency.at(0)); }

}  // namespace weft::sim
