#include "platform/scheduling.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <string>

#include "platform/posix/control_groups.hpp"

namespace weft {
namespace {

// `limit` is "QUOTA PERIOD", where a quota of "max" or -1 means none.
long cores_allowed_by(const std::string& limit) {
  char* rest = nullptr;
  const long quota = std::strtol(limit.c_str(), &rest, 10);
  const long period = std::strtol(rest, nullptr, 10);
  return quota > 0 && period > 0 ? (quota + period - 1) / period : std::numeric_limits<long>::max();
}

long cores_allowed_by_cgroups() {
  const std::string root = control_group_root;
  long cores = cores_allowed_by(read_small_file(root + "/cpu/cpu.cfs_quota_us") +
                                read_small_file(root + "/cpu/cpu.cfs_period_us"));
  for (const std::string& folder : control_group_folders()) {
    cores = std::min(cores, cores_allowed_by(read_small_file(folder + "/cpu.max")));
  }
  return cores;
}

}  // namespace

int usable_cores() {
  cpu_set_t set;
  const long cores = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(std::max(1L, std::min(cores, cores_allowed_by_cgroups())));
}

void yield_core() { sched_yield(); }

}  // namespace weft
