// Learns how long a near peer takes to answer a short message.
//
// A look at the baton before the peer has written its reply takes the line from the peer, who must then fetch it
// again. So the first look waits until the reply is likely there: for a little over half of what whole waits have
// lately taken, since the look itself is the other half. That share is below one, so two ranks that wait for each
// other settle on the shortest delay and cannot drive each other's up.
#pragma once

#include <chrono>
#include <cstdint>

#include "platform/compiler.hpp"

namespace weft::shm {

class ReplyTimer {
 public:
  WEFT_INLINE void hold_off() {
    if (++waits_ % sampling_interval == 0) [[unlikely]] {
      start_sample();
    }
    for (int pause = 0; pause < pauses_; ++pause) relax();
  }

  WEFT_INLINE void end_wait(bool has_body) {
    if (is_sampling_) [[unlikely]] {
      finish_sample(has_body);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::uint32_t sampling_interval = 64;

  void calibrate();
  void start_sample();
  void finish_sample(bool has_body);

  std::uint32_t waits_ = 0;
  int pauses_ = 0;
  bool is_sampling_ = false;
  Clock::time_point started_;
  // All in nanoseconds.
  double last_wait_ = 0;
  double pause_length_ = 0;
  double clock_cost_ = 0;
};

}  // namespace weft::shm
