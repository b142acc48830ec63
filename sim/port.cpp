#include "sim/port.hpp"

#include <algorithm>

#include "sim/fabrics/graph.hpp"

namespace weft::sim {
namespace {

constexpr std::int64_t most_packets_in_flight = 4096;

// Wide enough never to slow a stream whose receiver keeps up, and no wider, since a small packet may have to queue
// behind all of it. `delay` is that of the route, on top of the path's latency.
std::uint64_t window_for(const Network& network, const Path& path, double bandwidth, Time delay) {
  const std::uint64_t full = network.packet_size;
  std::uint64_t needed = (network.eager_limit / full + 1) * Port::weight(full);
  for (std::uint64_t size = full; size >= 1024; size /= 2) {
    const Time wire_time = time_for(path.wire_bytes(size), bandwidth);
    const Time sending = path.send_overhead.at(size);
    const Time receiving = path.receive_overhead.at(size);
    const Time pace = std::max({Time(1), sending, path.gap.at(size), wire_time, receiving});
    const Time round_trip = sending + path.latency.at(size) + wire_time + delay + receiving + path.latency.at(0);
    const auto packets = static_cast<std::uint64_t>(std::min(round_trip / pace, most_packets_in_flight)) + 2;
    needed = std::max(needed, packets * Port::weight(size));
  }
  // The receiver reopens a quarter at a time.
  return needed * 4 / 3;
}

std::uint64_t window_within_node(const Network& network) {
  return window_for(network, network.within_node, network.within_node.bandwidth, {});
}

std::uint64_t window_between_nodes(const Model& model) {
  const Network& network = model.network;
  const int switches = network.topology.for_nodes(model.nodes()).further_switches(model.nodes());
  const Time delay = from_seconds(to_seconds(network.switch_latency) * switches);
  return window_for(network, network.between_nodes, network.between_nodes.bandwidth, delay);
}

std::vector<std::uint64_t> windows_in_graph(const Model& model, int node) {
  const Network& network = model.network;
  std::vector<std::uint64_t> windows;
  for (const GraphRoute& route : routes_to(network.graph, node)) {
    const Time delay = route.latency + std::max(0, route.cables - 2) * network.switch_latency;
    windows.push_back(window_for(network, network.between_nodes, route.bandwidth, delay));
  }
  return windows;
}

}  // namespace

Port::Port(const Model& model, int rank)
    : first_near_(model.node_of(rank) * model.ranks_per_node),
      ranks_per_node_(model.ranks_per_node),
      packet_size_(model.network.packet_size),
      lookahead_(model.lookahead()),
      near_{model.network.within_node, window_within_node(model.network)},
      far_{model.network.between_nodes, window_between_nodes(model)} {
  if (model.is_graph()) graph_windows_ = windows_in_graph(model, model.node_of(rank));
}

// The latency comes before the links. That is the same to a lone packet, and lets ranks run further ahead.
Port::Departure Port::send(const Packet& packet, Time now) {
  const std::uint64_t bytes = packet.size;
  Way& out = is_near(packet.destination) ? near_ : far_;
  const Time overhead = out.path.send_overhead.at(bytes);
  Time start = std::max({out.next_start, now + lookahead_, now + overhead + out.path.latency.at(bytes)});
  if (!out.path.stream_delay.points().empty()) start = start_in_stream(out.path, packet, start);
  out.next_start = start + out.path.gap.at(bytes);
  return {.overhead = overhead, .start = start};
}

Time Port::start_in_stream(const Path& path, const Packet& packet, Time earliest) {
  const std::uint64_t bytes = packet.size;
  const bool is_full = bytes == packet_size_;
  const bool goes_on = stream_.peer == packet.destination && (!is_full || stream_.label == packet.label);
  const std::uint64_t before = goes_on ? stream_.bytes : 0;
  const Time delay = path.stream_delay.growing_at(before + bytes) - path.stream_delay.growing_at(before);
  const Time start = before == 0 ? earliest : std::max(earliest, stream_.end + delay);
  stream_ = {packet.destination, packet.label, is_full ? before + bytes : 0,
             std::min(start + path.wire_time(bytes), end_of_time)};
  return start;
}

Time Port::credit_delay(int peer) const { return std::max(lookahead_, way(peer).path.latency.at(0)); }

}  // namespace weft::sim
