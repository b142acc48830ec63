#include "platform/program/clock_calls.hpp"

#include <cstdint>
#include <ratio>

#include "platform/win32/win32.hpp"

namespace weft {
namespace {

using std::chrono::milliseconds;
using std::chrono::nanoseconds;
using std::chrono::seconds;

nanoseconds uptime() { return first_uptime + time_source.elapsed(); }

// The counter is in nanoseconds.
BOOL WINAPI get_frequency(LARGE_INTEGER* frequency) {
  frequency->QuadPart = std::nano::den;
  return TRUE;
}

BOOL WINAPI get_counter(LARGE_INTEGER* counter) {
  counter->QuadPart = uptime().count();
  return TRUE;
}

template <class Count>
Count WINAPI get_milliseconds() {
  return static_cast<Count>(uptime() / milliseconds(1));
}

void WINAPI get_file_time(FILETIME* time) {
  constexpr std::int64_t steps_from_1601_to_1970 = 116'444'736'000'000'000;
  const std::int64_t steps = steps_from_1601_to_1970 + (time_source.start + time_source.elapsed()) / nanoseconds(100);
  *time = {static_cast<DWORD>(steps), static_cast<DWORD>(steps >> 32)};
}

std::int64_t get_seconds(std::int64_t* copy) {
  const std::int64_t now = (time_source.start + time_source.elapsed()) / seconds(1);
  if (copy != nullptr) *copy = now;
  return now;
}

// Microsoft's clock() tells the time since the start, asleep or not.
long get_ticks() { return static_cast<long>(time_source.elapsed() / milliseconds(1)); }

void WINAPI sleep_milliseconds(DWORD count) { time_source.sleep(milliseconds(count)); }

std::vector<Redirect> redirects();

// MinGW's gettimeofday asks for its clock by name. A small number in place of the name is an ordinal.
void* WINAPI find_function(HMODULE module, const char* name) {
  const std::vector<Redirect> ours = redirects();
  const Redirect* found = IS_INTRESOURCE(name) ? nullptr : find_redirect(ours, name);
  return found != nullptr ? found->replacement : reinterpret_cast<void*>(GetProcAddress(module, name));
}

std::vector<Redirect> redirects() {
  return {{"QueryPerformanceFrequency", get_frequency},
          {"QueryPerformanceCounter", get_counter},
          {"GetTickCount", get_milliseconds<DWORD>},
          {"GetTickCount64", get_milliseconds<ULONGLONG>},
          {"timeGetTime", get_milliseconds<DWORD>},
          {"GetSystemTimeAsFileTime", get_file_time},
          {"GetSystemTimePreciseAsFileTime", get_file_time},
          {"time", get_seconds},
          {"_time64", get_seconds},
          {"clock", get_ticks},
          {"Sleep", sleep_milliseconds},
          {"_sleep", sleep_milliseconds},
          {"GetProcAddress", find_function}};
}

}  // namespace

ClockCalls clock_calls() {
  return {.redirects = redirects(),
          .real =
              "GetSystemTime GetLocalTime GetProcessTimes GetThreadTimes SleepEx WaitForSingleObject _ftime* "
              "_timespec64_get _Query_perf_counter _Xtime_get_ticks _Thrd_sleep*",
          .obstacles =
              "CreateThread _beginthread* pthread_create _ZNSt6thread15_M_start_thread* _Thrd_start "
              "LoadLibrary* CreateWaitableTimer* CreateThreadpool* _vcomp_fork",
          .runtimes = "libstdc++-* libgfortran-* libgcc_s_* libwinpthread-*"};
}

}  // namespace weft
