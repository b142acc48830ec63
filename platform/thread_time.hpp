// The processor time that a thread has used, which stands still while it sleeps or waits for a core.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace weft {

// Names a thread to every process on this machine.
using ThreadId = std::int64_t;

ThreadId current_thread();

std::chrono::nanoseconds thread_time();

// The same clock for a thread of any process. It may lag by a scheduler tick. Empty if the system does not tell.
std::optional<std::chrono::nanoseconds> thread_time(ThreadId thread);

// Over less than this, thread_time() is too coarse or too slow to be worth reading.
std::chrono::nanoseconds thread_time_grain();

}  // namespace weft
