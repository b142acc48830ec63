#include "sim/model.hpp"

#include <algorithm>

namespace weft::sim {

Time Curve::at(std::uint64_t bytes) const {
  Point below = points_[0];
  if (bytes <= below.bytes) return below.time;
  for (std::size_t i = 1; i < count_; ++i) {
    const Point& above = points_[i];
    if (bytes < above.bytes) {
      const double share = static_cast<double>(bytes - below.bytes) / static_cast<double>(above.bytes - below.bytes);
      return below.time + std::chrono::round<Time>((above.time - below.time) * share);
    }
    below = above;
  }
  return below.time;
}

Time Curve::least() const {
  Time least = points_[0].time;
  for (std::size_t i = 1; i < count_; ++i) least = std::min(least, points_[i].time);
  return least;
}

Time Path::wire_time(std::uint64_t bytes) const {
  const std::uint64_t cells = (bytes + framing + cell_payload - 1) / cell_payload;
  return from_seconds(static_cast<double>(cells * cell_size) / bandwidth);
}

Time Path::one_way(std::uint64_t bytes) const {
  return send_overhead.at(bytes) + latency.at(bytes) + wire_time(bytes) + receive_overhead.at(bytes);
}

Time Model::lookahead() const {
  const auto soonest = [](const Path& way) { return way.send_overhead.least() + way.latency.least(); };
  return std::max(Time(1), std::min(soonest(path(0, 1)), soonest(longest_path())));
}

}  // namespace weft::sim
