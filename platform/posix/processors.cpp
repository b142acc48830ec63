#include "platform/processors.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "platform/posix/small_file.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

std::string folder_of(int processor) { return text("/sys/devices/system/cpu/cpu", processor); }

// The file holds a list like "0-3,8".
std::vector<int> read_list(const std::string& path) {
  std::vector<int> numbers;
  const std::string content = read_small_file(path);
  for (const std::string& range : split(content.substr(0, content.find('\n')), ',')) {
    const int last = std::stoi(split(range, '-').back());
    for (int number = std::stoi(range); number <= last; ++number) numbers.push_back(number);
  }
  return numbers;
}

std::vector<int> sharing_cache(int level, int processor) {
  for (int index = 0;; ++index) {
    const std::string cache = text(folder_of(processor), "/cache/index", index);
    const std::string its_level = read_small_file(cache + "/level");
    if (its_level.empty()) return {};
    if (std::stoi(its_level) == level) return read_list(cache + "/shared_cpu_list");
  }
}

std::vector<int> sharing_memory(int processor) {
  for (const int node : read_list("/sys/devices/system/node/online")) {
    std::vector<int> processors = read_list(text("/sys/devices/system/node/node", node, "/cpulist"));
    if (std::ranges::binary_search(processors, processor)) return processors;
  }
  return {};
}

}  // namespace

std::vector<int> processors_sharing(Hardware kind, int processor) {
  switch (kind) {
    case Hardware::package: return read_list(folder_of(processor) + "/topology/core_siblings_list");
    case Hardware::numa_node: return sharing_memory(processor);
    case Hardware::l3_cache: return sharing_cache(3, processor);
    case Hardware::l2_cache: return sharing_cache(2, processor);
    case Hardware::l1_cache: return sharing_cache(1, processor);
    case Hardware::core: return read_list(folder_of(processor) + "/topology/thread_siblings_list");
    case Hardware::thread: break;
  }
  return {processor};
}

std::vector<Core> allowed_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return {{current_processor()}};
  std::map<int, Core> by_first_thread;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (!CPU_ISSET(processor, &allowed)) continue;
    const std::vector<int> siblings = processors_sharing(Hardware::core, processor);
    by_first_thread[siblings.empty() ? processor : siblings.front()].push_back(processor);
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
