// Forms of memcpy for data on its way between cores.
#pragma once

#include <cstddef>
#include <cstring>

#include "platform/compiler.hpp"

namespace weft {

// Avoids the call for the few bytes that most messages have. Null pointers are fine when `bytes` is 0.
WEFT_INLINE void copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  const auto both_ends = [&](std::size_t width) {
    std::memcpy(to, from, width);
    std::memcpy(to + bytes - width, from + bytes - width, width);
  };
  if (bytes > 32) {
    std::memcpy(to, from, bytes);
  } else if (bytes > 16) {
    both_ends(16);
  } else if (bytes >= 8) {
    both_ends(8);
  } else if (bytes >= 4) {
    both_ends(4);
  } else if (bytes >= 2) {
    both_ends(2);
  } else if (bytes == 1) {
    *to = *from;
  }
}

// Leaves alone the cache lines of `to` that already hold the right bytes, so that another core's copies of them stay
// valid. That pays for sparse data and for data that is sent again little changed; for the rest it is soon a memcpy.
void copy_changed_lines(std::byte* to, const std::byte* from, std::size_t bytes);

// For a destination too large to stay in the cache: does not first read it from memory.
void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes);

}  // namespace weft
