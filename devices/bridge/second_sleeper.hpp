// One sleep over two devices. No system call waits for both a futex and sockets, so a thread sleeps in the second
// device meanwhile, and whichever wakes first interrupts the other.
#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "devices/adi.hpp"

namespace weft {

class SecondSleeper {
 public:
  SecondSleeper(Device& first, Device& second) : first_(first), second_(second) {}
  ~SecondSleeper();

  // Returns once either device's sleep has, and the thread has left the second device.
  void sleep();

 private:
  void serve();

  Device& first_;
  Device& second_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool first_sleeps_ = false;
  bool second_sleeps_ = false;
  bool is_ending_ = false;
  std::exception_ptr fault_;
  std::thread thread_;  // started by the first sleep
};

}  // namespace weft
