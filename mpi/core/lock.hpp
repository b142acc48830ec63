// The one lock of a Process. A thread holds it whenever it runs library code. It is switched off, and then costs a
// load and a branch, while the program has promised not to call from two threads at once.
#pragma once

#include <atomic>
#include <mutex>

#include "bootstrap/call.hpp"
#include "platform/compiler.hpp"

namespace weft {

class Device;

class Lock {
 public:
  bool is_on() const { return is_on_.load(std::memory_order_relaxed); }

  WEFT_INLINE void lock() {
    if (is_on()) [[unlikely]] {
      acquire();
    }
  }
  WEFT_INLINE void unlock() {
    if (is_on()) [[unlikely]] {
      release();
    }
  }

  // Called from inside the library.
  void set_on(bool on);

  // Any thread may use info objects, error handlers and error codes even while the lock is off. This guards them then.
  std::unique_lock<std::recursive_mutex> guard_common_tables() {
    return is_on() ? std::unique_lock<std::recursive_mutex>() : std::unique_lock(common_tables_);
  }

  // For a thread that keeps the lock while it waits.
  bool is_wanted() const { return wanted_.load() > 0; }
  // For a thread of the library's own, while the lock is on: takes it once it is free, and hurries nobody.
  void lock_patiently() { mutex_.lock(); }
  // Sleeps on `device`, but no longer than until another thread wants the lock.
  void sleep(Device& device);

  Call call;  // that holds the lock, or last did

 private:
  void acquire();
  void release();

  std::atomic<bool> is_on_ = true;
  std::mutex mutex_;
  std::recursive_mutex common_tables_;
  std::atomic<int> wanted_ = 0;
  std::mutex sleeper_mutex_;
  Device* sleeper_ = nullptr;
};

// Gives the lock up for a scope. Every call of a program's own function needs one, as it may call MPI or wait for a
// thread that does.
class Unlocked {
 public:
  explicit Unlocked(Lock& lock) : lock_(lock), call_(lock.call) { lock_.unlock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    lock_.lock();
    lock_.call = call_;
  }

 private:
  Lock& lock_;
  const Call call_;
};

}  // namespace weft
