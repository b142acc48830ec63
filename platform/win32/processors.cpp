#include "platform/processors.hpp"

#include <climits>

#include "platform/win32/win32.hpp"

namespace weft {
namespace {

using Entry = SYSTEM_LOGICAL_PROCESSOR_INFORMATION;

// Processor numbers are those of this process's processor group.
std::vector<Entry> list_hardware() {
  DWORD bytes = 0;
  GetLogicalProcessorInformation(nullptr, &bytes);
  std::vector<Entry> entries(bytes / sizeof(Entry));
  if (!GetLogicalProcessorInformation(entries.data(), &bytes)) throw_system_error("cannot list the processors");
  return entries;
}

std::vector<int> processors_in(DWORD_PTR mask) {
  std::vector<int> processors;
  for (int processor = 0; processor < int{sizeof mask * CHAR_BIT}; ++processor) {
    if ((mask >> processor & 1) != 0) processors.push_back(processor);
  }
  return processors;
}

bool describes(const Entry& entry, Hardware kind) {
  const int cache_level = entry.Relationship == RelationCache ? entry.Cache.Level : 0;
  switch (kind) {
    case Hardware::package: return entry.Relationship == RelationProcessorPackage;
    case Hardware::numa_node: return entry.Relationship == RelationNumaNode;
    case Hardware::l3_cache: return cache_level == 3;
    case Hardware::l2_cache: return cache_level == 2;
    case Hardware::l1_cache: return cache_level == 1;
    case Hardware::core: return entry.Relationship == RelationProcessorCore;
    case Hardware::thread: break;
  }
  return false;
}

}  // namespace

std::vector<int> processors_sharing(Hardware kind, int processor) {
  if (kind == Hardware::thread) return {processor};
  for (const Entry& entry : list_hardware()) {
    if (describes(entry, kind) && (entry.ProcessorMask >> processor & 1) != 0)
      return processors_in(entry.ProcessorMask);
  }
  return {};
}

std::vector<Core> allowed_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR system = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &system);
  std::vector<Core> cores;
  for (const Entry& entry : list_hardware()) {
    const DWORD_PTR threads = entry.ProcessorMask & allowed;
    if (describes(entry, Hardware::core) && threads != 0) cores.push_back(processors_in(threads));
  }
  if (cores.empty()) cores.push_back({current_processor()});
  return cores;
}

int current_processor() { return static_cast<int>(GetCurrentProcessorNumber()); }

void move_to_processor(int processor) { SetThreadIdealProcessor(GetCurrentThread(), static_cast<DWORD>(processor)); }

}  // namespace weft
