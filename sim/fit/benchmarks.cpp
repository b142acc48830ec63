#include "sim/fit/benchmarks.hpp"

#include <algorithm>

namespace weft::sim {
namespace {

// The bodies of the packets that open a long message.
constexpr std::uint64_t offer_size = 32;
constexpr std::uint64_t accept_size = 24;

double pace(const Path& path, std::uint64_t bytes) { return to_seconds(path.pace(bytes)); }
double one_way(const Path& path, std::uint64_t bytes) { return to_seconds(path.one_way(bytes)); }

// The sum of `cost` over the packets of a message.
template <class Cost>
double over_packets(const Network& network, std::uint64_t bytes, Cost cost) {
  const std::uint64_t full = bytes / network.packet_size;
  const std::uint64_t rest = bytes % network.packet_size;
  return static_cast<double>(full) * cost(network.packet_size) + (rest != 0 || full == 0 ? cost(rest) : 0);
}

// How long `count` messages in a row keep the way busy.
double streaming(const Network& network, std::uint64_t bytes, int count) {
  const Path& path = network.between_nodes;
  const double on_wire = over_packets(network, bytes, [&](auto size) { return to_seconds(path.wire_time(size)); });
  if (bytes > network.eager_limit && network.remote_dma.present) {
    return on_wire + (count - 1) * std::max({on_wire, to_seconds(network.remote_dma.gap), pace(path, offer_size)});
  }
  const double paced = over_packets(network, bytes, [&](auto size) { return pace(path, size); });
  const Curve& delay = path.stream_delay;
  const Time behind = delay.growing_at(bytes) - delay.growing_at(std::min(bytes, network.packet_size));
  return count * std::max(paced, on_wire + to_seconds(behind));
}

// From the first send to the end of the last receive.
double burst(const Network& network, std::uint64_t bytes, int count) {
  const Path& path = network.between_nodes;
  const double busy = streaming(network, bytes, count);
  const bool is_long = bytes > network.eager_limit;
  if (is_long && network.remote_dma.present) {
    const Offload& dma = network.remote_dma;
    return one_way(path, offer_size) + to_seconds(dma.overhead + dma.latency.at(bytes) + 2 * path.latency.at(0)) + busy;
  }
  const std::uint64_t first = std::min(bytes, network.packet_size);
  const double data = one_way(path, first) + busy - pace(path, first);
  if (!is_long) return data;
  // All the offers go out before any data.
  const double offers = (count - 1) * pace(path, offer_size);
  return std::max(offers, one_way(path, offer_size) + one_way(path, accept_size)) + data;
}

}  // namespace

double predict_latency(const Network& network, std::uint64_t bytes) { return burst(network, bytes, 1); }

double predict_bandwidth(const Network& network, std::uint64_t bytes) {
  const double seconds = burst(network, bytes, bandwidth_window) + one_way(network.between_nodes, 0);
  return bandwidth_window * static_cast<double>(bytes) / seconds;
}

}  // namespace weft::sim
