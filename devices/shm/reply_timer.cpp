#include "devices/shm/reply_timer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace weft::shm {
namespace {

// Both measured on near and on far cores. A reply with a body apart takes the peer longer to write.
constexpr double share_of_wait = 0.55;
constexpr double share_with_body = 0.62;
// A longer wait is for the peer's own work, and says nothing about when to look.
constexpr double longest_wait = 700;

double nanoseconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

// A pause takes from under one nanosecond to over forty, depending on the processor.
void ReplyTimer::calibrate() {
  const auto time_pauses = [](int pauses) {
    double shortest = HUGE_VAL;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const Clock::time_point start = Clock::now();
      for (int pause = 0; pause < pauses; ++pause) relax();
      shortest = std::min(shortest, nanoseconds_since(start));
    }
    return shortest;
  };
  constexpr int pauses = 64;
  clock_cost_ = time_pauses(0);
  pause_length_ = std::max((time_pauses(pauses) - clock_cost_) / pauses, 0.5);
}

void ReplyTimer::start_sample() {
  if (pause_length_ == 0) return calibrate();
  is_sampling_ = true;
  started_ = Clock::now();
}

void ReplyTimer::finish_sample(bool has_body) {
  is_sampling_ = false;
  const double wait = nanoseconds_since(started_) - clock_cost_;
  const double typical = std::min(wait, std::exchange(last_wait_, wait));
  const double share = has_body ? share_with_body : share_of_wait;
  pauses_ = typical > longest_wait ? 0 : static_cast<int>(std::lround(share * typical / pause_length_));
}

}  // namespace weft::shm
