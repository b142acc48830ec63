#include "platform/memory.hpp"

#include "platform/win32/win32.hpp"

namespace weft {

// What can still be committed, in memory or in the page file.
std::uint64_t usable_memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  if (!GlobalMemoryStatusEx(&status)) throw_system_error("cannot tell how much memory is free");
  return status.ullAvailPageFile;
}

Mapping map_private(std::size_t bytes) {
  void* address = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (address == nullptr) throw_system_error("cannot get memory");
  return {static_cast<std::byte*>(address), [](std::byte* start) { VirtualFree(start, 0, MEM_RELEASE); }};
}

}  // namespace weft
