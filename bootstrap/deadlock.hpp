// Explains why ranks wait: what each waits for, what nearly matches it, and who waits for whom in a circle.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "bootstrap/testimony.hpp"

namespace weft {

struct StuckJob {
  std::uint32_t id = 0;
  std::string name;                     // goes before "rank"; empty for the first job
  std::vector<const Testimony*> ranks;  // null for one that has ended
};

// The report of a deadlock that is certain.
std::string explain_deadlock(std::span<const StuckJob> jobs);
// The same when some rank may yet move by itself.
std::string explain_suspicion(std::span<const StuckJob> jobs, int seconds);

}  // namespace weft
