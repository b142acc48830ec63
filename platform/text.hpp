// Builds a message from strings and integers, without the weight of iostreams.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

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

}  // namespace weft
