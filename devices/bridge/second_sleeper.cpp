#include "devices/bridge/second_sleeper.hpp"

#include <utility>

#include "platform/threads.hpp"

namespace weft {

SecondSleeper::~SecondSleeper() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_all();
  second_.interrupt();
  thread_.join();
}

// An interrupt that finds its device awake ends the next sleep. If each side always sent one, neither would sleep
// again.
void SecondSleeper::sleep() {
  std::unique_lock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
  first_sleeps_ = second_sleeps_ = true;
  lock.unlock();
  changed_.notify_all();
  first_.sleep();
  lock.lock();
  first_sleeps_ = false;
  if (second_sleeps_) second_.interrupt();
  changed_.wait(lock, [this] { return !second_sleeps_; });
  if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
}

void SecondSleeper::serve() {
  const OwnThread own;
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return second_sleeps_ || is_ending_; });
    if (is_ending_) return;
    lock.unlock();
    try {
      second_.sleep();
    } catch (...) {
      fault_ = std::current_exception();
    }
    lock.lock();
    second_sleeps_ = false;
    if (first_sleeps_) first_.interrupt();
    changed_.notify_all();
  }
}

}  // namespace weft
