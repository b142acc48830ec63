#include "mpi/datatype/run_copies.hpp"

#include <cstring>

#include "mpi/datatype/buffer.hpp"

namespace weft {
namespace {

WEFT_INLINE std::byte* next(Strided& runs) {
  std::byte* run = runs.first;
  runs.first = displaced(run, runs.stride);
  return run;
}

WEFT_INLINE std::byte* next(Listed& runs) { return displaced(runs.base, *runs.offsets++); }

// Copies `Head` bytes from the start of each run and `Tail` from its end. The two may overlap.
template <std::size_t Head, std::size_t Tail, class To, class From>
void copy_ends(To to, From from, std::size_t count, std::size_t bytes) {
  const auto copy_one = [&] {
    std::byte* target = next(to);
    const std::byte* source = next(from);
    std::memcpy(target, source, Head);
    if constexpr (Tail > 0) std::memcpy(target + bytes - Tail, source + bytes - Tail, Tail);
  };
  if constexpr (Head <= 16) {
    for (; count >= 4; count -= 4) {
      copy_one();
      copy_one();
      copy_one();
      copy_one();
    }
  }
  for (; count > 0; --count) copy_one();
}

// For a length from `Width` to just under twice that.
template <std::size_t Width, class To, class From>
WEFT_INLINE void copy_at_least(To to, From from, std::size_t count, std::size_t bytes) {
  constexpr std::size_t half = Width < 32 ? Width : Width / 2;
  if (bytes == Width) return copy_ends<Width, 0>(to, from, count, bytes);
  if (bytes <= Width + half) return copy_ends<Width, half>(to, from, count, bytes);
  copy_ends<Width, Width>(to, from, count, bytes);
}

template <class To, class From>
WEFT_INLINE void copy_any(To to, From from, std::size_t count, std::size_t bytes) {
  if (bytes >= 128) {
    for (; count > 0; --count) std::memcpy(next(to), next(from), bytes);
  } else if (bytes >= 64) {
    copy_at_least<64>(to, from, count, bytes);
  } else if (bytes >= 32) {
    copy_at_least<32>(to, from, count, bytes);
  } else if (bytes >= 16) {
    copy_at_least<16>(to, from, count, bytes);
  } else if (bytes >= 8) {
    copy_at_least<8>(to, from, count, bytes);
  } else if (bytes >= 4) {
    copy_at_least<4>(to, from, count, bytes);
  } else if (bytes >= 2) {
    copy_at_least<2>(to, from, count, bytes);
  } else {
    copy_ends<1, 0>(to, from, count, bytes);
  }
}

}  // namespace

void copy_runs(Strided to, Strided from, std::size_t count, std::size_t bytes) { copy_any(to, from, count, bytes); }
void copy_runs(Strided to, Listed from, std::size_t count, std::size_t bytes) { copy_any(to, from, count, bytes); }
void copy_runs(Listed to, Strided from, std::size_t count, std::size_t bytes) { copy_any(to, from, count, bytes); }

}  // namespace weft
