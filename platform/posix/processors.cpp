#include "platform/processors.hpp"

#include <sched.h>

#include <cstdlib>
#include <map>

#include "platform/posix/small_file.hpp"
#include "platform/text.hpp"

namespace weft {

std::vector<Core> allowed_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return {{current_processor()}};
  std::map<int, Core> by_first_thread;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (!CPU_ISSET(processor, &allowed)) continue;
    const std::string siblings =
        read_small_file(text("/sys/devices/system/cpu/cpu", processor, "/topology/thread_siblings_list"));
    by_first_thread[siblings.empty() ? processor : std::stoi(siblings)].push_back(processor);
  }
  std::vector<Core> cores;
  cores.reserve(by_first_thread.size());
  for (auto& [first_thread, core] : by_first_thread) cores.push_back(std::move(core));
  return cores;
}

int current_processor() { return sched_getcpu(); }

void move_to_processor(int processor) {
  cpu_set_t allowed;
  if (processor == current_processor() || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  if (!CPU_ISSET(processor, &allowed)) return;
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(processor, &only);
  sched_setaffinity(0, sizeof only, &only);
  sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace weft
