// Simulated time, in whole picoseconds, so that sums do not depend on their order.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <ratio>
#include <stdexcept>

namespace weft::sim {

using Time = std::chrono::duration<std::int64_t, std::pico>;

inline constexpr Time never = Time::max();

// Leaves room to add any delay of the model without overflow.
inline constexpr Time end_of_time = std::chrono::days(50);

inline void check_in_range(Time time) {
  if (time >= end_of_time) throw std::runtime_error("simulated time has passed 50 days, which is its limit");
}

inline double to_seconds(Time time) { return std::chrono::duration<double>(time).count(); }

inline Time from_seconds(double seconds) {
  return std::chrono::round<Time>(std::chrono::duration<double>(std::min(seconds, to_seconds(end_of_time))));
}

}  // namespace weft::sim
