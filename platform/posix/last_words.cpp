#include "platform/last_words.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstddef>
#include <ctime>

#include "platform/frames.hpp"
#include "platform/posix/crash.hpp"

namespace weft {
namespace {

LastWords* on_crash = nullptr;
LastWords* on_deadline = nullptr;
void (*on_rescue)(int) = nullptr;

void speak(LastWords* words) {
  // A damaged stack can make the walk itself crash.
  static std::atomic<bool> is_speaking = false;
  if (words == nullptr || is_speaking.exchange(true)) return;
  const void* room[64];
  words(without_own_frames(capture_stack(room)));
  is_speaking = false;
}

void handle_crash(int signal) {
  speak(on_crash);
  if (on_rescue != nullptr) on_rescue(signal);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_deadline(int /*signal*/) {
  speak(on_deadline);
  for (;;) pause();
}

bool handle_if_unhandled(int signal, void (*handler)(int)) {
  struct sigaction action{};
  if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) return false;
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  return sigaction(signal, &action, nullptr) == 0;
}

}  // namespace

void catch_crashes(void (*rescue)(int signal)) {
  if (rescue != nullptr) on_rescue = rescue;
  // For when the stack has overflowed. Its pages take no memory until then.
  static std::byte spare_stack[256 << 10];
  if (stack_t stack{}; sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack = {.ss_sp = spare_stack, .ss_flags = 0, .ss_size = sizeof spare_stack};
    sigaltstack(&stack, nullptr);
  }
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
    handle_if_unhandled(signal, handle_crash);
}

void call_on_crash(LastWords* words) {
  on_crash = words;
  catch_crashes(nullptr);
}

void call_and_freeze_after(std::chrono::milliseconds delay, LastWords* words) {
  on_deadline = words;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGRTMAX - 3;  // tools such as Valgrind and QEMU keep the last ones
  event._sigev_un._tid = gettid();
  timer_t timer{};
  if (!handle_if_unhandled(event.sigev_signo, handle_deadline) || timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) {
    return;
  }
  // A time of zero would disarm it.
  const itimerspec when{.it_interval = {}, .it_value = {delay.count() / 1000, delay.count() % 1000 * 1'000'000 + 1}};
  timer_settime(timer, 0, &when, nullptr);
}

}  // namespace weft
