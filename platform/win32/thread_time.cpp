#include "platform/thread_time.hpp"

#include "platform/win32/win32.hpp"

namespace weft {
namespace {

std::chrono::nanoseconds duration_of(FILETIME time) {
  return std::chrono::nanoseconds(100) * (std::int64_t{time.dwHighDateTime} << 32 | time.dwLowDateTime);
}

// QueryThreadCycleTime is finer, but its documentation forbids turning cycles into time.
std::optional<std::chrono::nanoseconds> time_used_by(HANDLE thread) {
  FILETIME created{};
  FILETIME exited{};
  FILETIME kernel{};
  FILETIME user{};
  if (!GetThreadTimes(thread, &created, &exited, &kernel, &user)) return std::nullopt;
  return duration_of(kernel) + duration_of(user);
}

}  // namespace

ThreadId current_thread() { return GetCurrentThreadId(); }

std::chrono::nanoseconds thread_time() {
  const auto used = time_used_by(GetCurrentThread());
  if (!used) throw_system_error("cannot read this thread's processor time");
  return *used;
}

std::optional<std::chrono::nanoseconds> thread_time(ThreadId thread) {
  const OwnedHandle handle(OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(thread)));
  return handle ? time_used_by(handle.get()) : std::nullopt;
}

// Threads are charged at the clock interrupt, which comes at least 64 times a second.
std::chrono::nanoseconds thread_time_grain() { return std::chrono::microseconds(15'625); }

}  // namespace weft
