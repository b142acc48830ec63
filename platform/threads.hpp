// The threads of this process, taken together.
#pragma once

#include <atomic>
#include <chrono>

namespace weft {

int thread_count();
// The processor time that all have used.
std::chrono::nanoseconds process_time();

// Lives on the stack of each thread that the library starts.
class OwnThread {
 public:
  OwnThread() { ++count; }
  OwnThread(const OwnThread&) = delete;
  OwnThread& operator=(const OwnThread&) = delete;
  ~OwnThread() { --count; }

  static inline std::atomic<int> count = 0;
};

// Never too few. In this order, a thread of ours that ends meanwhile counts as the program's.
inline int program_threads() {
  const int all = thread_count();
  return all - OwnThread::count;
}

}  // namespace weft
