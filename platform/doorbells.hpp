// Sleeping and waking across the processes that share a SharedSpace. Each doorbell has a number, a word in the
// shared memory, and one sleeper at a time.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>

#include "platform/shared_space.hpp"

namespace weft {

class Doorbells {
 public:
  using Word = std::atomic<std::uint32_t>;

  explicit Doorbells(const SharedSpace& space);
  ~Doorbells();

  // Sleeps while `word` holds `expected`, for at most `limit`. May return early.
  void sleep(int bell, Word& word, std::uint32_t expected, std::chrono::milliseconds limit);
  // Wakes the sleeper. Change `word` first. Safe from any thread.
  void ring(int bell, Word& word);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weft
