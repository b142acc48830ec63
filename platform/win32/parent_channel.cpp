#include "platform/parent_channel.hpp"

#include <stdexcept>

#include "platform/win32/win32.hpp"

namespace weft {

// The token is "HANDLE:PARENT". The parent's Job Object already holds this process.
ParentChannel::ParentChannel(const std::string& token) : handle_(static_cast<std::intptr_t>(std::stoll(token))) {
  auto* const pipe = reinterpret_cast<HANDLE>(handle_);
  ULONG parent = 0;
  if (GetFileType(pipe) != FILE_TYPE_PIPE || !GetNamedPipeServerProcessId(pipe, &parent) ||
      std::to_string(parent) != token.substr(token.find(':') + 1)) {
    throw std::runtime_error("the channel to mpiexec was closed by a program between mpiexec and this one");
  }
  SetHandleInformation(pipe, HANDLE_FLAG_INHERIT, 0);
}

void ParentChannel::write(std::string_view bytes) const {
  DWORD written = 0;
  if (!WriteFile(reinterpret_cast<HANDLE>(handle_), bytes.data(), static_cast<DWORD>(bytes.size()), &written,
                 nullptr)) {
    throw_system_error("cannot reach mpiexec");
  }
}

std::string ParentChannel::read() const {
  char buffer[4096];
  DWORD got = 0;
  if (!ReadFile(reinterpret_cast<HANDLE>(handle_), buffer, sizeof buffer, &got, nullptr)) {
    throw_system_error("cannot reach mpiexec");
  }
  return {buffer, got};
}

bool ParentChannel::has_input() const {
  DWORD bytes = 0;
  return !PeekNamedPipe(reinterpret_cast<HANDLE>(handle_), nullptr, 0, nullptr, &bytes, nullptr) || bytes != 0;
}

}  // namespace weft
