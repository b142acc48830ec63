#include "platform/program/clock_calls.hpp"

#include <sys/time.h>

#include <cerrno>
#include <ctime>

namespace weft {
namespace {

using std::chrono::microseconds;
using std::chrono::nanoseconds;
using std::chrono::seconds;

nanoseconds read_clock(clockid_t clock) {
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_TAI: return time_source.start + time_source.elapsed();
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_BOOTTIME: return first_uptime + time_source.elapsed();
    default: return time_source.awake();
  }
}

bool is_valid(const timespec& time) { return time.tv_sec >= 0 && time.tv_nsec >= 0 && time.tv_nsec < 1'000'000'000; }

// Two centuries are as good as for ever, and do not overflow.
nanoseconds duration_of(const timespec& time) {
  return std::min<seconds>(seconds(time.tv_sec), std::chrono::years(200)) + nanoseconds(time.tv_nsec);
}

int get_time(clockid_t clock, timespec* time) {
  if (clock_getres(clock, time) != 0) return -1;
  const nanoseconds now = read_clock(clock);
  *time = {.tv_sec = now / seconds(1), .tv_nsec = (now % seconds(1)).count()};
  return 0;
}

int get_time_of_day(timeval* time, void* zone) {
  timeval ignored{};
  gettimeofday(&ignored, zone);
  const nanoseconds now = read_clock(CLOCK_REALTIME);
  if (time != nullptr) *time = {.tv_sec = now / seconds(1), .tv_usec = now % seconds(1) / microseconds(1)};
  return 0;
}

int get_timespec(timespec* time, int base) {
  return base == TIME_UTC && get_time(CLOCK_REALTIME, time) == 0 ? base : 0;
}

std::time_t get_seconds(std::time_t* copy) {
  const std::time_t now = read_clock(CLOCK_REALTIME) / seconds(1);
  if (copy != nullptr) *copy = now;
  return now;
}

std::clock_t get_ticks() { return time_source.awake() / (nanoseconds(seconds(1)) / CLOCKS_PER_SEC); }

int sleep_on(clockid_t clock, int flags, const timespec* time, timespec* /*left*/) {
  if (!is_valid(*time)) return EINVAL;
  const nanoseconds from = (flags & TIMER_ABSTIME) != 0 ? read_clock(clock) : nanoseconds(0);
  time_source.sleep(std::max(nanoseconds(0), duration_of(*time) - from));
  return 0;
}

int sleep_nanoseconds(const timespec* time, timespec* left) {
  const int failure = sleep_on(CLOCK_MONOTONIC, 0, time, left);
  if (failure != 0) errno = failure;
  return failure != 0 ? -1 : 0;
}

template <class Unit>
int sleep_whole(unsigned count) {
  time_source.sleep(Unit(count));
  return 0;
}

}  // namespace

ClockCalls clock_calls() {
  return {.redirects = {{"clock_gettime", get_time},
                        {"gettimeofday", get_time_of_day},
                        {"timespec_get", get_timespec},
                        {"time", get_seconds},
                        {"clock", get_ticks},
                        {"clock_nanosleep", sleep_on},
                        {"nanosleep", sleep_nanoseconds},
                        {"thrd_sleep", sleep_nanoseconds},
                        {"sleep", sleep_whole<seconds>},
                        {"usleep", sleep_whole<microseconds>}},
          .real = "getrusage times ftime select pselect poll ppoll __poll_chk epoll_wait _gfortran_cpu_time*",
          .obstacles =
              "pthread_create thrd_create _ZNSt6thread15_M_start_thread* fork dlopen alarm ualarm setitimer "
              "timer_create timerfd_create sem_timedwait sem_clockwait pthread_cond_timedwait "
              "pthread_cond_clockwait pthread_mutex_timedlock pthread_mutex_clocklock",
          .runtimes = "libstdc++.so* libgfortran.so* libgcc_s.so*"};
}

}  // namespace weft
