#include "platform/threads.hpp"

#include <climits>
#include <cstdlib>
#include <ctime>
#include <string>

#include "platform/posix/small_file.hpp"

namespace weft {

int thread_count() {
  const std::string status = read_small_file("/proc/self/status");
  const std::string key = "\nThreads:";
  const std::size_t line = status.find(key);
  return line != std::string::npos ? std::atoi(&status[line + key.size()]) : INT_MAX;
}

std::chrono::nanoseconds process_time() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

}  // namespace weft
