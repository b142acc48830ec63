#include "platform/copy.hpp"

#include <algorithm>
#include <cstdint>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace weft {
namespace {

// Each of these copies whole lines from the start and returns how many bytes it has dealt with.
#if defined(__x86_64__)

WEFT_WIDE WEFT_INLINE __m256i load(const std::byte* from) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
}

WEFT_WIDE std::size_t copy_while_mostly_equal(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = 0;
  for (std::size_t changed = 0; done + cache_line <= bytes; done += cache_line) {
    const __m256i low = load(from + done);
    const __m256i high = load(from + done + 32);
    const __m256i difference =
        _mm256_or_si256(_mm256_xor_si256(low, load(to + done)), _mm256_xor_si256(high, load(to + done + 32)));
    if (_mm256_testz_si256(difference, difference) != 0) continue;
    // Reading a line and then writing it costs two trips between cores, where writing alone costs one.
    if (++changed > 2 + done / cache_line / 16) break;
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + done), low);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + done + 32), high);
  }
  return done;
}

WEFT_WIDE std::size_t stream_lines(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % cache_line);
  std::memcpy(to, from, done);
  for (; done + cache_line <= bytes; done += cache_line) {
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + done), load(from + done));
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to + done + 32), load(from + done + 32));
  }
  _mm_sfence();  // streaming stores are not ordered with later ones
  return done;
}

#else

std::size_t copy_while_mostly_equal(std::byte*, const std::byte*, std::size_t) { return 0; }
std::size_t stream_lines(std::byte*, const std::byte*, std::size_t) { return 0; }

#endif

}  // namespace

void copy_changed_lines(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t done = has_wide_vectors() ? copy_while_mostly_equal(to, from, bytes) : 0;
  copy_bytes(to + done, from + done, bytes - done);
}

void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t done = has_wide_vectors() ? stream_lines(to, from, bytes) : 0;
  copy_bytes(to + done, from + done, bytes - done);
}

}  // namespace weft
