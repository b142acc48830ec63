// The chain of work and messages that set the length of a run. It is found backwards from the end: wherever a rank had
// to wait, the path goes over to the rank that it waited for.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tools/report/messages.hpp"

namespace weft::recording {

struct CriticalPath {
  // Between two steps, a message is on its way.
  struct Step {
    int rank;
    Time begin;
    Time end;
  };

  // What a site has to do with the path.
  struct Share {
    Time computing = 0;  // that leads up to its calls
    Time inside = 0;
    Time in_flight = 0;  // of what its calls waited for
  };

  std::vector<Step> steps;    // in order
  std::vector<Share> shares;  // by site
  Time last_computing = 0;    // that no call follows
};

// Covers only the time for which every rank has all its events.
CriticalPath find_critical_path(const Recording& recording, std::span<const Message> messages);

}  // namespace weft::recording
