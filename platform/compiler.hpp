// Compiler and processor extensions, behind portable names.
#pragma once

#include <cstddef>

#if defined(_MSC_VER)
#include <intrin.h>
#define WEFT_INLINE __forceinline
#define WEFT_NOINLINE __declspec(noinline)
#define WEFT_COLD __declspec(noinline)
#define WEFT_RETURN_ADDRESS _ReturnAddress()
#else
#define WEFT_INLINE inline __attribute__((always_inline))
#define WEFT_NOINLINE __attribute__((noinline))
#define WEFT_COLD __attribute__((noinline, cold))
#define WEFT_RETURN_ADDRESS __builtin_return_address(0)
#endif

// WEFT_WIDE compiles a function for wider vectors than every processor has: call it only if has_wide_vectors().
// WEFT_INDEPENDENT promises that no iteration of the next loop reads what another writes.
#if defined(__x86_64__)
#define WEFT_WIDE __attribute__((target("avx2")))
#else
#define WEFT_WIDE
#endif
#if defined(__clang__)
#define WEFT_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#elif defined(_MSC_VER)
#define WEFT_INDEPENDENT __pragma(loop(ivdep))
#else
#define WEFT_INDEPENDENT _Pragma("GCC ivdep")
#endif

// WEFT_EXPORT marks a function of the shared library. WEFT_OVERRIDABLE gives it a second name, which a profiling
// library may define for itself. On Windows the export list does both. WEFT_HIDDEN spares a variable the
// indirection that exported ones need.
#if defined(_WIN32)
#define WEFT_EXPORT
#define WEFT_HIDDEN
#define WEFT_OVERRIDABLE(name, target)
#else
#define WEFT_EXPORT __attribute__((visibility("default")))
#define WEFT_HIDDEN __attribute__((visibility("hidden")))
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared
#define WEFT_OVERRIDABLE(name, target) \
  extern "C" WEFT_EXPORT __attribute__((weak, alias(#target))) decltype(target) name;
// NOLINTEND(bugprone-macro-parentheses)
#endif

#if defined(__SANITIZE_ADDRESS__)
#define WEFT_CHECKS_ADDRESSES 1
#else
#define WEFT_CHECKS_ADDRESSES 0
#endif

namespace weft {

inline constexpr std::size_t cache_line = 64;

inline bool has_wide_vectors() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") != 0;
#else
  return false;
#endif
}

WEFT_INLINE void prefetch([[maybe_unused]] const void* address) {
#if !defined(_MSC_VER)
  __builtin_prefetch(address);
#endif
}

WEFT_INLINE void prefetch(const void* start, std::size_t bytes) {
  for (std::size_t offset = 0; offset < bytes; offset += cache_line) prefetch(static_cast<const char*>(start) + offset);
}

// Starts taking ownership of the cache line at `address`.
WEFT_INLINE void prefetch_for_write([[maybe_unused]] const void* address) {
#if defined(__x86_64__)
  asm("prefetchw %0" : : "m"(*static_cast<const char*>(address)));
#elif !defined(_MSC_VER)
  __builtin_prefetch(address, 1);
#endif
}

// Tells the processor that this is a spin loop.
WEFT_INLINE void relax() {
#if defined(_MSC_VER) && defined(_M_X64)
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
