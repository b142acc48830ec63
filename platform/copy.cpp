#include "platform/copy.hpp"

#include <algorithm>
#include <cstdint>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace weft {
namespace {

// Each of these copies from the start and returns how many bytes it has dealt with.
#if defined(__x86_64__)

WEFT_WIDE WEFT_INLINE __m256i load(const std::byte* from) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
}

WEFT_WIDE WEFT_INLINE void store(std::byte* to, __m256i value) {
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), value);
}

// The ends are copied as they lie, and the middle with aligned stores.
WEFT_WIDE std::size_t copy_vectors(std::byte* to, const std::byte* from, std::size_t bytes) {
  store(to, load(from));
  std::size_t done = 32 - reinterpret_cast<std::uintptr_t>(to) % 32;
  for (; done + 128 <= bytes; done += 128) {
    const __m256i vectors[] = {load(from + done), load(from + done + 32), load(from + done + 64),
                               load(from + done + 96)};
    for (std::size_t index = 0; index < 4; ++index) store(to + done + 32 * index, vectors[index]);
  }
  if (done + 32 < bytes) store(to + done, load(from + done));
  if (done + 64 < bytes) store(to + done + 32, load(from + done + 32));
  if (done + 96 < bytes) store(to + done + 64, load(from + done + 64));
  store(to + bytes - 32, load(from + bytes - 32));
  return bytes;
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
    store(to + done, low);
    store(to + done + 32, high);
  }
  return done;
}

// A line that one call leaves half written is completed by the next, without being read either. Loads go in groups,
// because one that follows a store to the same place in another page has to wait for it.
WEFT_WIDE std::size_t stream(std::byte* to, const std::byte* from, std::size_t bytes) {
  const auto start = reinterpret_cast<std::uintptr_t>(to);
  std::size_t done = std::min(bytes, -start % 16);
  copy_bytes(to, from, done);
  while (done + 16 <= bytes) {
    if ((start + done) % cache_line == 0 && done + 128 <= bytes) {
      const __m256i vectors[] = {load(from + done), load(from + done + 32), load(from + done + 64),
                                 load(from + done + 96)};
      for (std::size_t index = 0; index < 4; ++index)
        _mm256_stream_si256(reinterpret_cast<__m256i*>(to + done) + index, vectors[index]);
      done += 128;
    } else {
      const __m128i vector = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done));
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + done), vector);
      done += 16;
    }
  }
  return done;
}

void fence_streams() { _mm_sfence(); }

#else

std::size_t copy_vectors(std::byte*, const std::byte*, std::size_t) { return 0; }
std::size_t copy_while_mostly_equal(std::byte*, const std::byte*, std::size_t) { return 0; }
std::size_t stream(std::byte*, const std::byte*, std::size_t) { return 0; }
void fence_streams() {}

#endif

}  // namespace

void copy_long(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (!has_wide_vectors() || copy_vectors(to, from, bytes) == 0) std::memcpy(to, from, bytes);
}

void copy_changed_lines(std::byte* to, const std::byte* from, std::size_t bytes) {
  const std::size_t done = has_wide_vectors() ? copy_while_mostly_equal(to, from, bytes) : 0;
  copy_bytes(to + done, from + done, bytes - done);
}

void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes, bool is_last) {
  const std::size_t done = has_wide_vectors() ? stream(to, from, bytes) : 0;
  copy_bytes(to + done, from + done, bytes - done);
  if (is_last) fence_streams();
}

}  // namespace weft
