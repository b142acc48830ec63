// Builds a message from strings and integers, without the weight of iostreams.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

inline void append(std::string& out, std::string_view part) { out += part; }
inline void append(std::string& out, char part) { out += part; }
inline void append(std::string& out, std::integral auto part) { out += std::to_string(part); }

template <class... Parts>
std::string text(const Parts&... parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

// The parts between separators, empty ones left out.
inline std::vector<std::string> split(std::string_view list, char separator) {
  std::vector<std::string> parts;
  while (!list.empty()) {
    const std::string_view part = list.substr(0, list.find(separator));
    if (!part.empty()) parts.emplace_back(part);
    list.remove_prefix(part.empty() ? 1 : part.size());
  }
  return parts;
}

}  // namespace weft
