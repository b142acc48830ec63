// Hands text to a program in the buffer that it gave.
#pragma once

#include <cstddef>
#include <string_view>

namespace weft {

// Writes what fits in `capacity` bytes, with the closing zero, and returns its length.
inline int write_c_string(char* to, std::size_t capacity, std::string_view from) {
  const std::size_t length = from.copy(to, capacity - 1);
  to[length] = '\0';
  return static_cast<int>(length);
}

// A buffer and its size. The size becomes what the whole text needs, so a size of 0 only asks for that.
struct SizedText {
  void write(std::string_view from) const {
    if (size > 0) write_c_string(buffer, size, from);
    size = static_cast<int>(from.size()) + 1;
  }

  char* buffer;
  int& size;
};

}  // namespace weft
