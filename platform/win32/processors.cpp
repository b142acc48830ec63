#include "platform/processors.hpp"

#include <climits>

#include "platform/win32/win32.hpp"

namespace weft {

// Numbers are those of this process's processor group.
std::vector<Core> allowed_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR system = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &system);
  DWORD bytes = 0;
  GetLogicalProcessorInformation(nullptr, &bytes);
  std::vector<SYSTEM_LOGICAL_PROCESSOR_INFORMATION> entries(bytes / sizeof(SYSTEM_LOGICAL_PROCESSOR_INFORMATION));
  if (!GetLogicalProcessorInformation(entries.data(), &bytes)) throw_system_error("cannot list the processors");
  std::vector<Core> cores;
  for (const auto& entry : entries) {
    const DWORD_PTR threads = entry.ProcessorMask & allowed;
    if (entry.Relationship != RelationProcessorCore || threads == 0) continue;
    Core& core = cores.emplace_back();
    for (int processor = 0; processor < int{sizeof threads * CHAR_BIT}; ++processor) {
      if ((threads >> processor & 1) != 0) core.push_back(processor);
    }
  }
  if (cores.empty()) cores.push_back({current_processor()});
  return cores;
}

int current_processor() { return static_cast<int>(GetCurrentProcessorNumber()); }

void move_to_processor(int processor) { SetThreadIdealProcessor(GetCurrentThread(), static_cast<DWORD>(processor)); }

}  // namespace weft
