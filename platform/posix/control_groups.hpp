// Where Linux keeps the limits on this process.
#pragma once

#include <string>
#include <vector>

#include "platform/posix/small_file.hpp"
#include "platform/text.hpp"

namespace weft {

inline constexpr const char* control_group_root = "/sys/fs/cgroup";

// The folder of this process's control group, and those of its ancestors, whose limits bind too.
inline std::vector<std::string> control_group_folders() {
  const std::string groups = text('\n', read_small_file("/proc/self/cgroup"));
  const std::size_t line = groups.find("\n0::/");
  if (line == std::string::npos) return {};
  std::vector<std::string> folders;
  for (std::string path = groups.substr(line + 4, groups.find('\n', line + 4) - line - 4) + "/"; !path.empty();) {
    path.resize(path.rfind('/'));
    folders.push_back(control_group_root + path);
  }
  return folders;
}

}  // namespace weft
