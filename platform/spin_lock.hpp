// A lock for short stretches of work on shared memory. It works across processes, and all zeros is unlocked.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

#include "platform/compiler.hpp"
#include "platform/scheduling.hpp"

namespace weft {

class SpinLock {
 public:
  void lock() {
    for (std::uint64_t tries = 0; !try_lock(); ++tries) {
      if (tries < spins) {
        relax();
      } else if (tries < spins + yields) {
        yield_core();
      } else {
        // The holder is stopped or dead, and its job is about to be ended.
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    }
  }

  bool try_lock() { return !held_.load(std::memory_order_relaxed) && !held_.exchange(true, std::memory_order_acquire); }

  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  static constexpr std::uint64_t spins = 100;
  static constexpr std::uint64_t yields = 1000;

  std::atomic<bool> held_;
};

}  // namespace weft
