// What both ways of starting a program need.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "platform/win32/win32.hpp"

namespace weft {

// Quotes arguments so that the C library of the new process splits them back exactly.
inline std::wstring command_line(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    if (!line.empty()) line += ' ';
    if (!argument.empty() && argument.find_first_of(" \t\n\v\"*?") == std::string::npos) {
      line += argument;
      continue;
    }
    line += '"';
    std::size_t backslashes = 0;  // they count double before a quotation mark
    for (const char letter : argument) {
      if (letter == '"') line.append(backslashes + 1, '\\');
      backslashes = letter == '\\' ? backslashes + 1 : 0;
      line += letter;
    }
    line.append(backslashes, '\\');
    line += '"';
  }
  return widen(line);
}

inline SECURITY_ATTRIBUTES inheritable() {
  return {.nLength = sizeof(SECURITY_ATTRIBUTES), .lpSecurityDescriptor = nullptr, .bInheritHandle = TRUE};
}

// Waits for the process to end.
inline int exit_status_of(HANDLE process) {
  DWORD status = EXIT_FAILURE;
  WaitForSingleObject(process, INFINITE);
  GetExitCodeProcess(process, &status);
  return static_cast<int>(status);
}

inline std::filesystem::path path_of_module(HMODULE module) {
  std::wstring name(32768, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), static_cast<DWORD>(name.size())));
  return std::filesystem::canonical(name);
}

}  // namespace weft
