#include "sim/model.hpp"

#include <algorithm>

#include "platform/text.hpp"

namespace weft::sim {

Time Curve::at(std::uint64_t bytes) const {
  Point below = points_[0];
  if (bytes <= below.bytes) return below.time;
  for (std::size_t i = 1; i < count_; ++i) {
    const Point& above = points_[i];
    if (bytes < above.bytes) {
      const double share = static_cast<double>(bytes - below.bytes) / static_cast<double>(above.bytes - below.bytes);
      return below.time + std::chrono::duration_cast<Time>((above.time - below.time) * share);
    }
    below = above;
  }
  return below.time;
}

Time Curve::growing_at(std::uint64_t bytes) const {
  if (count_ == 0) return {};
  const Point& last = points_[count_ - 1];
  if (bytes <= last.bytes || last.bytes == 0) return at(bytes);
  return from_seconds(to_seconds(last.time) * static_cast<double>(bytes) / static_cast<double>(last.bytes));
}

Time Curve::least() const {
  Time least = points_[0].time;
  for (std::size_t i = 1; i < count_; ++i) least = std::min(least, points_[i].time);
  return least;
}

std::uint64_t Path::wire_bytes(std::uint64_t bytes) const {
  bytes += framing;
  if (frame_payload != 0) {
    bytes += frame_overhead * (bytes <= frame_payload ? 1 : (bytes + frame_payload - 1) / frame_payload);
  }
  return cell_size == 1 ? bytes : (bytes + cell_payload - 1) / cell_payload * cell_size;
}

Time Path::one_way(std::uint64_t bytes) const {
  return send_overhead.at(bytes) + latency.at(bytes) + wire_time(bytes) + receive_overhead.at(bytes);
}

std::string Model::node_name(int node) const {
  return is_graph() ? network.graph.vertices[node].name.data() : text("node", node);
}

Time Model::lookahead() const {
  const auto soonest = [](const Path& way) { return way.send_overhead.least() + way.latency.least(); };
  // An adapter answers with no overhead.
  const bool has_adapter = network.remote_dma.present || network.broadcast.present;
  const Time by_adapter = has_adapter ? network.between_nodes.latency.at(0) : never;
  return std::max(Time(1), std::min({soonest(path(0, 1)), soonest(longest_path()), by_adapter}));
}

}  // namespace weft::sim
