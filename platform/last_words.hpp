// Lets a process say where it was when it crashed or ran out of time. The handlers interrupt anything, so they must
// not allocate or take a lock.
#pragma once

#include <chrono>
#include <span>

#include "platform/frames.hpp"

namespace weft {

// Gets return addresses, innermost first.
using LastWords = void(std::span<const void* const> stack);

// For a stack that a handler has captured.
inline std::span<const void*> without_own_frames(std::span<const void*> stack) {
  while (!stack.empty() && frame_at(stack.front()).owner == Frame::Owner::weft) stack = stack.subspan(1);
  return stack;
}

// The crash then takes its usual course. Handlers that the program has set are left alone.
void call_on_crash(LastWords* words);

// Stops the calling thread for good once `delay` has passed, and gives its stack.
void call_and_freeze_after(std::chrono::milliseconds delay, LastWords* words);

}  // namespace weft
