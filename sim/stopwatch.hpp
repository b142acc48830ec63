// Times a thread's stretches of computing, leaving out the time that it was not on a core.
#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "platform/thread_time.hpp"

namespace weft::sim {

// The wall clock is cheap and fine but runs on while the thread is descheduled; the thread's own clock is dear or
// coarse. So the first measures, and the second sets a limit on any stretch long enough to matter.
class Stopwatch {
 public:
  void start() {
    const bool new_thread = owner_ != std::this_thread::get_id();
    if (new_thread) {
      owner_ = std::this_thread::get_id();
      thread_ = current_thread();
    }
    started_ = Wall::now();
    if (new_thread || started_ - sampled_ > grain_) {
      sample_ = thread_time();
      started_ = sampled_ = Wall::now();
    }
  }

  // A stretch that another thread started counts as nothing.
  std::chrono::nanoseconds stop() const {
    const std::chrono::nanoseconds elapsed = Wall::now() - started_;
    if (owner_ != std::this_thread::get_id()) return {};
    return elapsed <= grain_ ? elapsed : std::min(elapsed, thread_time() - sample_ + grain_);
  }

  ThreadId thread() const { return thread_; }
  // The thread's clock read no more than this at start().
  std::chrono::nanoseconds latest_start() const { return sample_ + 2 * grain_; }

 private:
  using Wall = std::chrono::steady_clock;

  std::chrono::nanoseconds grain_ = thread_time_grain();
  std::thread::id owner_;
  ThreadId thread_ = 0;
  std::chrono::nanoseconds sample_{};
  Wall::time_point sampled_;
  Wall::time_point started_;
};

}  // namespace weft::sim
