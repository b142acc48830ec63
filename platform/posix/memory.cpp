#include "platform/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "platform/posix/control_groups.hpp"
#include "platform/posix/system_error.hpp"

namespace weft {
namespace {

std::uint64_t kibibytes_after(const std::string& label, const std::string& table) {
  const std::size_t place = table.find(label);
  return place == std::string::npos ? 0 : std::strtoull(table.c_str() + place + label.size(), nullptr, 10);
}

std::uint64_t unless_zero(std::uint64_t limit) {
  return limit != 0 ? limit : std::numeric_limits<std::uint64_t>::max();
}

// The file may be missing, or say "max".
std::uint64_t limit_in(const std::string& file) {
  return unless_zero(std::strtoull(read_small_file(file).c_str(), nullptr, 10));
}

}  // namespace

std::uint64_t usable_memory() {
  const std::string table = read_small_file("/proc/meminfo");
  std::uint64_t bytes =
      unless_zero(1024 * (kibibytes_after("MemAvailable:", table) + kibibytes_after("SwapFree:", table)));
  bytes = std::min(bytes, limit_in(text(control_group_root, "/memory/memory.limit_in_bytes")));
  for (const std::string& folder : control_group_folders()) bytes = std::min(bytes, limit_in(folder + "/memory.max"));
  return bytes;
}

Mapping map_private(std::size_t bytes) {
  void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED) throw_system_error("cannot get memory");
  madvise(address, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(address), [bytes](std::byte* start) { munmap(start, bytes); }};
}

}  // namespace weft
