#include "platform/thread_time.hpp"

#include <unistd.h>

#include <cstdio>
#include <ctime>

#include "platform/text.hpp"

namespace weft {

ThreadId current_thread() { return gettid(); }

std::chrono::nanoseconds thread_time() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

// clock_gettime refuses a thread of another process.
std::optional<std::chrono::nanoseconds> thread_time(ThreadId thread) {
  std::FILE* file = std::fopen(text("/proc/", thread, "/schedstat").c_str(), "re");
  if (file == nullptr) return std::nullopt;
  long long used = 0;
  const bool known = std::fscanf(file, "%lld", &used) == 1;
  std::fclose(file);
  return known ? std::optional(std::chrono::nanoseconds(used)) : std::nullopt;
}

// The clock is exact, but reading it is a system call.
std::chrono::nanoseconds thread_time_grain() { return std::chrono::microseconds(2); }

}  // namespace weft
