// What both ways of starting a program need.
#pragma once

#include <sys/wait.h>

#include <string>
#include <vector>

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

}  // namespace weft
