#include "platform/threads.hpp"

#include <climits>
#include <cstdint>

#include "platform/win32/win32.hpp"

// It needs windows.h first.
#include <tlhelp32.h>

namespace weft {

int thread_count() {
  HANDLE opened = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  if (opened == INVALID_HANDLE_VALUE) return INT_MAX;
  const OwnedHandle snapshot(opened);
  PROCESSENTRY32W entry{};
  entry.dwSize = sizeof entry;
  for (BOOL found = Process32FirstW(opened, &entry); found; found = Process32NextW(opened, &entry)) {
    if (entry.th32ProcessID == GetCurrentProcessId()) return static_cast<int>(entry.cntThreads);
  }
  return INT_MAX;
}

std::chrono::nanoseconds process_time() {
  FILETIME unused{};
  FILETIME in_kernel{};
  FILETIME in_user{};
  GetProcessTimes(GetCurrentProcess(), &unused, &unused, &in_kernel, &in_user);
  const auto ticks = [](FILETIME time) { return std::int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime; };
  return std::chrono::nanoseconds(100 * (ticks(in_kernel) + ticks(in_user)));
}

}  // namespace weft
