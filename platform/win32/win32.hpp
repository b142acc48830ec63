// What every Win32 source needs: owned handles, errors as exceptions, and UTF-8 to and from UTF-16.
#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>
#include <system_error>

namespace weft {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using OwnedHandle = std::unique_ptr<void, HandleCloser>;

[[noreturn]] inline void throw_system_error(const std::string& what, DWORD code = GetLastError()) {
  throw std::system_error(static_cast<int>(code), std::system_category(), what);
}

inline std::wstring widen(std::string_view utf8) {
  const int bytes = static_cast<int>(utf8.size());
  std::wstring wide(utf8.size(), L'\0');
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), bytes, wide.data(), bytes));
  return wide;
}

inline std::string narrow(std::wstring_view wide) {
  const int units = static_cast<int>(wide.size());
  std::string utf8(wide.size() * 3, '\0');
  utf8.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), units, utf8.data(), units * 3, nullptr, nullptr));
  return utf8;
}

}  // namespace weft
