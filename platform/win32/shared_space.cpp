#include "platform/shared_space.hpp"

#include <random>
#include <utility>

#include "platform/space_adoption.hpp"
#include "platform/text.hpp"
#include "platform/win32/win32.hpp"

namespace weft {

// Each piece is a section of its own, named after the token. The default access list admits only this user.
SharedSpace::SharedSpace() {
  std::random_device random;
  token_ = text("Local\\weft-", GetCurrentProcessId(), '-', random(), '-', random(), '-', random());
}

SharedSpace::SharedSpace(std::string token) : token_(std::move(token)) {}

std::string adopt_space(std::int64_t /*process*/, const std::string& token) { return token; }

SharedSpace::~SharedSpace() = default;

Mapping SharedSpace::map(std::uint64_t offset, std::size_t bytes) const {
  const std::wstring name = widen(text(token_, "-memory-", offset));
  const std::uint64_t size = bytes;
  OwnedHandle section(CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, static_cast<DWORD>(size >> 32),
                                         static_cast<DWORD>(size), name.c_str()));
  if (!section) throw_system_error("cannot create shared memory");
  void* address = MapViewOfFile(section.get(), FILE_MAP_READ | FILE_MAP_WRITE, 0, 0, bytes);
  if (address == nullptr) throw_system_error("cannot map shared memory");
  // A view keeps the memory alive, but only a handle keeps its name.
  return {static_cast<std::byte*>(address), [handle = section.release()](std::byte* start) {
            UnmapViewOfFile(start);
            CloseHandle(handle);
          }};
}

// A section ends with its last view.
void SharedSpace::discard(const Mapping& /*piece*/, std::size_t /*bytes*/) {}

}  // namespace weft
