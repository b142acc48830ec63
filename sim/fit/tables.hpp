// Reads the output of osu_latency, osu_bw and IMB PingPong, and tables of bytes and microseconds.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace weft::sim {

// A figure for each size of message.
using Series = std::map<std::uint64_t, double>;

// What was measured between two ranks. Where a size was measured several times, the median counts.
class Measurements {
 public:
  // Adds every table of two ranks in `content`. Throws one line with the place and the cause if a row is bad or there
  // is no such table.
  void read(std::string_view source, std::string_view content);

  // Half the round trip, in seconds.
  Series latency() const { return medians(latency_); }
  // Of many messages in a row, in bytes a second.
  Series bandwidth() const { return medians(bandwidth_); }

  using Samples = std::map<std::uint64_t, std::vector<double>>;

 private:
  static Series medians(const Samples& samples);

  Samples latency_;
  Samples bandwidth_;
};

}  // namespace weft::sim
