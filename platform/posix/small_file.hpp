// Reads the short files of /proc and /sys.
#pragma once

#include <cstdio>
#include <string>

namespace weft {

// Empty if there is no such file.
inline std::string read_small_file(const std::string& path) {
  std::string content(4096, '\0');
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return "";
  content.resize(std::fread(content.data(), 1, content.size(), file));
  std::fclose(file);
  return content;
}

}  // namespace weft
