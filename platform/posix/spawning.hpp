// What both ways of starting a program need.
#pragma once

#include <sys/wait.h>

#include <cstring>
#include <string>
#include <vector>

#include "platform/text.hpp"

namespace weft {

// The form that exec takes. It points into `strings`.
inline std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& string : strings) pointers.push_back(const_cast<char*>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

inline int status_for_signal(int signal) { return 128 + signal; }

inline int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? status_for_signal(WTERMSIG(wait_status)) : WEXITSTATUS(wait_status);
}

inline std::string signal_name(int signal) {
  const char* abbreviation = sigabbrev_np(signal);
  const std::string name = abbreviation != nullptr ? text("SIG", abbreviation, ", ") : "";
  return text("signal ", signal, " (", name, strsignal(signal), ")");
}

}  // namespace weft
