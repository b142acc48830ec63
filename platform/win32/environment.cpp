#include "platform/environment.hpp"

#include "platform/win32/win32.hpp"

namespace weft {

std::optional<std::string> environment_variable(const std::string& name) {
  const std::wstring key = widen(name);
  std::wstring value(GetEnvironmentVariableW(key.c_str(), nullptr, 0), L'\0');
  if (value.empty()) return std::nullopt;
  value.resize(GetEnvironmentVariableW(key.c_str(), value.data(), static_cast<DWORD>(value.size())));
  return narrow(value);
}

std::string host_name() {
  std::wstring name(256, L'\0');
  auto length = static_cast<DWORD>(name.size());
  if (!GetComputerNameExW(ComputerNameDnsHostname, name.data(), &length))
    throw_system_error("cannot get the host name");
  name.resize(length);
  return narrow(name);
}

std::int64_t process_id() { return GetCurrentProcessId(); }

std::chrono::nanoseconds clock_resolution() {
  LARGE_INTEGER ticks_a_second;
  QueryPerformanceFrequency(&ticks_a_second);
  return std::chrono::nanoseconds((1'000'000'000 + ticks_a_second.QuadPart - 1) / ticks_a_second.QuadPart);
}

}  // namespace weft
