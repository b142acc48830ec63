// Forms of memcpy for data on its way between cores.
#pragma once

#include <cstddef>
#include <cstring>

#include "platform/compiler.hpp"

namespace weft {

// For more than 32 bytes. The C library's way with long copies is ten times slower on some processors when the two
// addresses lie at nearly the same place in their pages, which is where malloc puts large blocks.
void copy_long(std::byte* to, const std::byte* from, std::size_t bytes);

template <std::size_t Width>
WEFT_INLINE void copy_both_ends(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::memcpy(to, from, Width);
  // A word that is put into a window is stored once, or it could undo what its owner has written in between.
  if (bytes != Width) std::memcpy(to + bytes - Width, from + bytes - Width, Width);
}

// Avoids the call for the few bytes that most messages have. Null pointers are fine when `bytes` is 0.
WEFT_INLINE void copy_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes >= 8 && bytes <= 16) [[likely]] {
    copy_both_ends<8>(to, from, bytes);
  } else if (bytes > 32) {
    copy_long(to, from, bytes);
  } else if (bytes > 16) {
    copy_both_ends<16>(to, from, bytes);
  } else if (bytes >= 4) {
    copy_both_ends<4>(to, from, bytes);
  } else if (bytes >= 2) {
    copy_both_ends<2>(to, from, bytes);
  } else if (bytes == 1) {
    *to = *from;
  }
}

// Leaves alone the cache lines of `to` that already hold the right bytes, so that another core's copies of them stay
// valid. That pays for sparse data and for data that is sent again little changed; for the rest it is soon a memcpy.
void copy_changed_lines(std::byte* to, const std::byte* from, std::size_t bytes);

// For a destination too large to stay in the cache: does not first read it from memory. Other cores may see
// the bytes late, until the call for the last piece returns.
void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes, bool is_last);

}  // namespace weft
