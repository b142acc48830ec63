// A thread that does a rank's duties in the simulator while its program computes, since a program may wait for a remote
// write without making any call.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace weft::sim {

class Lookout {
 public:
  // `look` is called now and then, but never while `rank_is_busy` is held. It returns whether it found work.
  explicit Lookout(std::function<bool()> look);
  Lookout(const Lookout&) = delete;
  Lookout& operator=(const Lookout&) = delete;
  ~Lookout();

  std::recursive_mutex& rank_is_busy() { return rank_is_busy_; }

 private:
  void keep_watch();

  std::function<bool()> look_;
  std::recursive_mutex rank_is_busy_;
  std::mutex mutex_;
  std::condition_variable dismissal_;
  bool is_dismissed_ = false;
  std::thread thread_;
};

}  // namespace weft::sim
