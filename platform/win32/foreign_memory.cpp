#include "platform/foreign_memory.hpp"

#include <algorithm>
#include <utility>

#include "platform/win32/win32.hpp"

namespace weft {

// A user's processes may already reach each other.
void ForeignMemory::admit_descendants_of(std::int64_t /*ancestor*/) {}

ForeignMemory::ForeignMemory(std::int64_t process)
    : process_(OwnedHandle(OpenProcess(PROCESS_VM_READ | PROCESS_VM_WRITE | PROCESS_VM_OPERATION, FALSE,
                                       static_cast<DWORD>(process)))) {}

bool ForeignMemory::read(std::span<std::byte> to, std::uint64_t from) const {
  return process_ && ReadProcessMemory(process_.get(), reinterpret_cast<void*>(from), to.data(), to.size(), nullptr);
}

// In pieces, because Wine ends a process that is interrupted in the middle of a write of 64 KiB or more.
bool ForeignMemory::write(std::span<const std::byte> from, std::uint64_t to) const {
  constexpr std::size_t piece = std::size_t{60} * 1024;
  for (std::size_t done = 0; process_ && done < from.size(); done += piece) {
    const std::size_t bytes = std::min(piece, from.size() - done);
    if (!WriteProcessMemory(process_.get(), reinterpret_cast<void*>(to + done), &from[done], bytes, nullptr))
      return false;
  }
  return process_ != nullptr;
}

bool ForeignMemory::gather(std::byte* to, std::span<const Run> from) const {
  return std::ranges::all_of(
      from, [&](const Run& run) { return read({std::exchange(to, to + run.bytes), run.bytes}, run.address); });
}

bool ForeignMemory::scatter(const std::byte* from, std::span<const Run> to) const {
  return std::ranges::all_of(
      to, [&](const Run& run) { return write({std::exchange(from, from + run.bytes), run.bytes}, run.address); });
}

}  // namespace weft
