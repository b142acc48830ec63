// Given a link's rate and an eager limit, each curve is simply what the measurements leave over. So the fit tries a few
// of each, and keeps the most usual pair that is about as good as the best.
#include "sim/fit/fit.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <vector>

#include "sim/fit/benchmarks.hpp"

namespace weft::sim {
namespace {

constexpr std::uint64_t kibibyte = 1024;
constexpr std::uint64_t header_size = 24;

// Faster than the first is shared memory, and slower than the second goes through the kernel.
constexpr double least_dma_latency = 0.5e-6;
constexpr double most_dma_latency = 10e-6;
// A short message's latency, as a multiple of the time between such messages in a stream. InfiniBand shows 4 to 9.
constexpr double latency_per_gap = 7;
// Seconds for each byte that a rank copies into or out of a packet.
constexpr double slowest_copy = 1e-9;

double as_double(std::uint64_t bytes) { return static_cast<double>(bytes); }

// Straight between the points, and level beyond them.
double value_at(const Series& series, std::uint64_t bytes) {
  const auto above = series.lower_bound(bytes);
  if (above == series.begin()) return above->second;
  const auto below = std::prev(above);
  if (above == series.end()) return below->second;
  return std::lerp(below->second, above->second,
                   as_double(bytes - below->first) / as_double(above->first - below->first));
}

double least_of(const Series& series) {
  return std::ranges::min_element(series, {}, &Series::value_type::second)->second;
}

// Keeps just the points that change `scale` by more than `tolerance`, the most telling first.
Curve curve_through(Series points, const Series& scale, double tolerance = 0.005) {
  Curve curve;
  if (points.empty()) return curve;
  for (auto& point : points) point.second = std::max(0.0, point.second);
  Series kept{*points.begin()};
  while (kept.size() < Curve::max_points) {
    const auto error = [&](const Series::value_type& point) {
      return std::abs(value_at(kept, point.first) - point.second) / value_at(scale, point.first);
    };
    const auto worst = std::ranges::max_element(points, {}, error);
    if (error(*worst) < tolerance) break;
    kept.insert(*worst);
  }
  for (const auto& [bytes, seconds] : kept) curve.add(bytes, from_seconds(seconds));
  return curve;
}

class Attempt {
 public:
  // Every choice has been made.
  Attempt(const Series& latency, const Series& bandwidth, const FitChoices& choices) : latency_(latency) {
    const std::uint64_t eager_limit = network_.eager_limit = choices.eager_limit.value_or(0);
    const bool has_dma = choices.has_remote_dma == true;
    // So the latency of a full packet is free to serve the long messages.
    network_.packet_size = std::clamp(2 * eager_limit, 8 * kibibyte, 1024 * kibibyte);
    path_.bandwidth = choices.link_rate.value_or(1);
    path_.frame_payload = choices.frame_payload;
    path_.frame_overhead = choices.frame_overhead;
    path_.framing = header_size;
    if (latency_.empty()) assume_latency(bandwidth);
    for (const std::uint64_t bytes : {eager_limit, eager_limit + 1}) {
      if (bytes < latency_.rbegin()->first) latency_.emplace(bytes, value_at(latency_, bytes));
    }
    fit_sending(bandwidth, has_dma);
    fit_packets(eager_limit);
    if (has_dma) {
      fit_remote_dma();
    } else {
      fit_packets(network_.packet_size);
      fit_streams();
    }
  }

  const Network& network() const { return network_; }

 private:
  void assume_latency(const Series& bandwidth) {
    const auto [bytes, rate] = *bandwidth.begin();
    const double gaps = bandwidth_window - 1 + 2 * latency_per_gap;
    const double empty = std::min(bandwidth_window * as_double(bytes) / rate / gaps * latency_per_gap, 1e-4);
    latency_ = {{0, empty}, {network_.eager_limit, empty + 1.5 * wire_seconds(network_.eager_limit)}};
  }

  double wire_seconds(std::uint64_t bytes) const { return to_seconds(path_.wire_time(bytes)); }

  // The rank is taken to be what limits the rate of the shortest messages. Without that rate, its share is assumed.
  void fit_sending(const Series& bandwidth, bool has_dma) {
    Series gaps;
    for (const auto& [bytes, rate] : bandwidth) {
      if (bytes > network_.eager_limit) break;
      const double ends = value_at(latency_, bytes) + value_at(latency_, 0);
      const double gap = (bandwidth_window * as_double(bytes) / rate - ends) / (bandwidth_window - 1);
      gaps[bytes] = std::max(gap, wire_seconds(bytes));
    }
    const double shortest = least_of(latency_);
    double overhead = shortest * (has_dma ? 0.125 : 0.2);
    if (!gaps.empty()) overhead = std::min(least_of(gaps), gaps.begin()->first <= 64 ? 0.4 * shortest : overhead);

    double copy = std::min(slowest_copy, 0.5 / path_.bandwidth);
    for (const auto& [bytes, seconds] : latency_) {
      if (bytes < kibibyte || bytes > network_.eager_limit) continue;
      copy = std::min(copy, 0.4 * (seconds - wire_seconds(bytes) - 2 * overhead) / as_double(bytes));
    }
    for (const auto& [bytes, gap] : gaps) copy = std::min(copy, (1.02 * gap - overhead) / as_double(bytes));
    path_.send_overhead = Curve(from_seconds(overhead));
    path_.send_overhead.add(network_.packet_size,
                            from_seconds(overhead + std::max(0.0, copy) * as_double(network_.packet_size)));
    path_.receive_overhead = path_.send_overhead;

    Series points = gaps;
    if (!gaps.empty()) points[network_.packet_size] = overhead;
    // Rates are noisier than latencies.
    path_.gap = curve_through(points, gaps, 0.02);
  }

  // What the measured latencies of the sizes from `least` to `most` have over the model so far.
  Series left_over(std::uint64_t least, std::uint64_t most) const {
    Series rest;
    for (const auto& [bytes, seconds] : latency_) {
      if (bytes >= least && bytes <= most) rest[bytes] = seconds - predict_latency(network_, bytes);
    }
    return rest;
  }

  // The messages that are one packet.
  void fit_packets(std::uint64_t most) {
    Series points = left_over(0, most);
    for (auto& [bytes, seconds] : points) seconds += to_seconds(path_.latency.at(bytes));
    path_.latency = curve_through(points, latency_);
  }

  void fit_remote_dma() {
    const Time overhead = path_.send_overhead.at(0);
    network_.remote_dma = network_.atomics = {.present = true, .overhead = overhead, .latency = {}};
    Series points = left_over(network_.eager_limit + 1, std::numeric_limits<std::uint64_t>::max());
    points[0] = 0;
    network_.remote_dma.latency = curve_through(points, latency_);
  }

  void fit_streams() {
    Series points = left_over(network_.packet_size + 1, std::numeric_limits<std::uint64_t>::max());
    double later = std::numeric_limits<double>::infinity();
    // NOLINTNEXTLINE(modernize-loop-convert): Clang cannot compile GCC 12's views
    for (auto point = points.rbegin(); point != points.rend(); ++point)
      later = point->second = std::min(point->second, later);
    points[network_.packet_size] = 0;
    const Curve delay = curve_through(points, latency_);
    if (delay.points().size() > 1) path_.stream_delay = delay;
  }

  Series latency_;
  Network network_;
  Path& path_ = network_.between_nodes;
};

// The link's rate as each kind of evidence gives it, the most direct first.
std::vector<double> likely_data_rates(const Series& latency, const Series& bandwidth) {
  std::vector<double> rates;
  std::vector<double> highest;
  for (const auto& point : bandwidth) highest.push_back(point.second);
  std::ranges::sort(highest, std::greater());
  if (!highest.empty()) {
    // Headers and the pauses between windows take a little.
    for (const double share : {1.002, 1.03, 1.1})
      rates.push_back(highest[std::min<std::size_t>(2, highest.size() / 8)] * share);
  }
  if (latency.empty()) return rates;

  double overall = 0;
  for (const auto& [bytes, seconds] : latency) overall = std::max(overall, as_double(bytes) / seconds);
  std::vector<double> slopes;
  for (auto above = latency.rbegin(); above != latency.rend() && slopes.size() < 8; ++above) {
    const auto below = latency.upper_bound(above->first / 2);
    if (below == latency.begin() || above->first == 0) break;
    const auto [bytes, seconds] = *std::prev(below);
    const double slope = as_double(above->first - bytes) / (above->second - seconds);
    if (slope >= overall && std::isfinite(slope)) slopes.push_back(slope * 1.001);
  }
  std::ranges::sort(slopes);
  std::ranges::copy(slopes, std::back_inserter(rates));
  for (const double share : {1.02, 1.2, 1.5, 2.0}) rates.push_back(overall * share);
  return rates;
}

std::vector<double> link_rates(const Series& latency, const Series& bandwidth, const FitChoices& choices) {
  if (choices.link_rate) return {*choices.link_rate};
  const double frames =
      choices.frame_payload == 0 ? 0 : as_double(choices.frame_overhead) / as_double(choices.frame_payload);
  std::vector<double> rates = likely_data_rates(latency, bandwidth);
  for (double& rate : rates) rate = std::max(1.0, rate * (1 + frames));
  return rates;
}

void check_is_enough(const Series& latency, const Series& bandwidth) {
  if (latency.size() < 2 && bandwidth.size() < 2)
    throw std::runtime_error("a fit needs figures for at least two sizes");
  if (bandwidth.empty() && latency.rbegin()->second < 1.2 * least_of(latency)) {
    throw std::runtime_error("the times do not grow with the size, so they show no bandwidth; measure longer messages");
  }
}

}  // namespace

Misfit misfit_of(const Network& network, const Series& measured, double (*predict)(const Network&, std::uint64_t)) {
  Misfit misfit;
  for (const auto& [bytes, figure] : measured) {
    const double error = std::abs(predict(network, bytes) / figure - 1);
    misfit.mean += error / as_double(measured.size());
    if (error > misfit.worst) misfit = {misfit.mean, error, bytes};
  }
  return misfit;
}

Network fit_network(const Series& latency, const Series& bandwidth, const FitChoices& choices) {
  check_is_enough(latency, bandwidth);
  const double shortest = latency.empty()
                              ? latency_per_gap * as_double(bandwidth.begin()->first) / bandwidth.begin()->second
                              : least_of(latency);
  const bool has_dma = choices.has_remote_dma.value_or(shortest > least_dma_latency && shortest < most_dma_latency);
  std::vector<std::uint64_t> limits;
  for (const int kibibytes : {16, 32, 8, 64, 4, 128, 256, 512}) limits.push_back(kibibytes * kibibyte);
  if (choices.eager_limit) limits = {*choices.eager_limit};

  struct Trial {
    FitChoices choices;
    double score;
  };
  std::vector<Trial> trials;
  for (const std::uint64_t limit : limits) {
    for (const double rate : link_rates(latency, bandwidth, choices)) {
      const FitChoices tried{has_dma, limit, rate, choices.frame_payload, choices.frame_overhead};
      const Attempt attempt(latency, bandwidth, tried);
      const Misfit of_latency = misfit_of(attempt.network(), latency, predict_latency);
      const Misfit of_bandwidth = misfit_of(attempt.network(), bandwidth, predict_bandwidth);
      // Where the two tables disagree, the latency wins.
      const double score = 2 * (of_latency.mean + of_latency.worst / 3) + of_bandwidth.mean + of_bandwidth.worst / 3;
      trials.push_back({tried, score});
    }
  }
  const double good_enough = std::ranges::min(trials, {}, &Trial::score).score + 0.03;
  const Trial& chosen = *std::ranges::find_if(trials, [&](const Trial& trial) { return trial.score <= good_enough; });
  return Attempt(latency, bandwidth, chosen.choices).network();
}

}  // namespace weft::sim
