// Notices when the program loads the CUDA driver, which may be at any time, and finds the driver's functions.
#pragma once

#include <atomic>
#include <cstdint>

namespace weft {

struct DriverWatch {
  static inline const std::atomic<const void*> always_look = "";

  // The driver cannot be loaded while this word is null.
  const std::atomic<const void*>* hint = &always_look;
  std::uint64_t loads_seen = 0;
};

// The driver, which then stays loaded. If the program has not loaded it, this returns null and renews the hint.
void* hold_cuda_driver(DriverWatch& watch);

// Null if there is none.
void* function_in(void* library, const char* name);

}  // namespace weft
