// Makes the program's own clocks and sleeps follow a time that is not the machine's.
#pragma once

#include <chrono>
#include <string>

namespace weft {

struct TimeSource {
  std::chrono::seconds start{};  // since 1970
  std::chrono::nanoseconds (*elapsed)() = nullptr;
  std::chrono::nanoseconds (*awake)() = nullptr;  // stands for processor time
  void (*sleep)(std::chrono::nanoseconds) = nullptr;
};

// Call it before the program starts. Returns a sentence on what the program uses that stays in real time, or nothing.
std::string redirect_clocks(const TimeSource& source);

}  // namespace weft
