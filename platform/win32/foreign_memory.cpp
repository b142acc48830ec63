#include "platform/foreign_memory.hpp"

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

bool ForeignMemory::write(std::span<const std::byte> from, std::uint64_t to) const {
  return process_ && WriteProcessMemory(process_.get(), reinterpret_cast<void*>(to), from.data(), from.size(), nullptr);
}

}  // namespace weft
