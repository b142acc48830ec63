#include "platform/scheduling.hpp"

#include <bit>

#include "platform/win32/win32.hpp"

namespace weft {

int usable_cores() {
  DWORD_PTR process = 0;
  DWORD_PTR system = 0;
  // A mask describes one processor group, so it says something only where it leaves cores out.
  if (GetProcessAffinityMask(GetCurrentProcess(), &process, &system) && process != system)
    return std::popcount(process);
  return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

void yield_core() { SwitchToThread(); }

}  // namespace weft
