// Compiler and processor extensions, behind portable names.
#pragma once

#include <cstddef>

#if defined(_MSC_VER)
#include <intrin.h>
#define WEFT_INLINE __forceinline
#define WEFT_NOINLINE __declspec(noinline)
#define WEFT_COLD __declspec(noinline)
#else
#define WEFT_INLINE inline __attribute__((always_inline))
#define WEFT_NOINLINE __attribute__((noinline))
#define WEFT_COLD __attribute__((noinline, cold))
#endif

namespace weft {

inline constexpr std::size_t cache_line = 64;

// Tells the processor that this is a spin loop.
WEFT_INLINE void relax() {
#if defined(_M_X64)
  _mm_pause();
#elif defined(_M_ARM64)
  __yield();
#elif defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace weft
