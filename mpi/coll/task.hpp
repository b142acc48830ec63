// The coroutine type of a collective algorithm. A task starts when it is resumed or awaited by another.
//
// GCC 12 miscompiles temporaries inside a co_await expression, so await named objects only.
#pragma once

#include <coroutine>
#include <exception>
#include <utility>

#include "mpi/core/pool.hpp"

namespace weft {

class [[nodiscard]] Task {
 public:
  struct promise_type {
    // Every algorithm's first parameter is its Round, which knows the pool.
    template <class First, class... Rest>
    WEFT_INLINE static void* operator new(std::size_t bytes, const First& round, const Rest&... /*rest*/) {
      return round.pool().allocate(bytes);
    }
    WEFT_INLINE static void operator delete(void* frame) { Pool::free(frame); }

    struct ReturnToCaller : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> self) const noexcept {
        return self.promise().caller;
      }
    };

    Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() const noexcept { return {}; }
    ReturnToCaller final_suspend() const noexcept { return {}; }
    void return_void() const {}
    void unhandled_exception() { exception = std::current_exception(); }

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr exception;
  };

  Task() = default;
  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~Task() {
    if (frame_) frame_.destroy();
  }

  // A task with no frame has nothing to do.
  bool is_done() const { return !frame_ || frame_.done(); }
  void start() const {
    if (frame_) frame_.resume();
  }
  void throw_if_failed() const {
    if (frame_ && frame_.promise().exception) std::rethrow_exception(frame_.promise().exception);
  }

  // One that never has to wait is over before its caller suspends, so a loop of them uses no stack.
  bool await_ready() const {
    start();
    return is_done();
  }
  void await_suspend(std::coroutine_handle<> caller) const { frame_.promise().caller = caller; }
  void await_resume() const { throw_if_failed(); }

 private:
  explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

}  // namespace weft
