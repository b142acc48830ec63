// What clocks.cpp needs of each system.
#pragma once

#include <string_view>
#include <vector>

#include "platform/program/clocks.hpp"
#include "platform/program/imports.hpp"

namespace weft {

struct ClockCalls {
  std::vector<Redirect> redirects;
  std::string_view real;  // others that tell the time or wait for it
  // With these, a clock may be read by other threads, by another process, by code loaded later or against a real timer.
  std::string_view obstacles;
  std::string_view runtimes;  // libraries that call an obstacle only when the program calls one of theirs
};

ClockCalls clock_calls();

// What the replacements follow.
extern TimeSource time_source;

// What the steady clocks show at the start. It is fixed, so that a program's sums round alike in every run.
inline constexpr std::chrono::seconds first_uptime{1000};

}  // namespace weft
