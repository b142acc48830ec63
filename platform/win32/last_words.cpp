#include "platform/last_words.hpp"

#include <csignal>
#include <thread>

#include "platform/frames.hpp"
#include "platform/threads.hpp"
#include "platform/win32/win32.hpp"

namespace weft {
namespace {

constexpr ULONG stack_for_last_words = 64 << 10;

LastWords* on_crash = nullptr;

void speak(LastWords* words, CONTEXT context) {
  const void* stack[64];
  std::size_t depth = 0;
#if defined(_M_X64)
  // The interrupted instruction is given as if it were a call.
  stack[depth++] = reinterpret_cast<const void*>(context.Rip + 1);
  while (depth < std::size(stack)) {
    DWORD64 base = 0;
    if (PRUNTIME_FUNCTION function = RtlLookupFunctionEntry(context.Rip, &base, nullptr)) {
      void* data = nullptr;
      DWORD64 frame = 0;
      RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, function, &context, &data, &frame, nullptr);
    } else if (depth == 1) {  // a leaf, or a jump to nowhere
      context.Rip = *reinterpret_cast<const DWORD64*>(context.Rsp);
      context.Rsp += sizeof(DWORD64);
    } else {
      break;
    }
    stack[depth++] = reinterpret_cast<const void*>(context.Rip);
  }
#else
  stack[depth++] = reinterpret_cast<const void*>(context.Pc + 1);
#endif
  words({stack, depth});
}

// This also sees faults that the program goes on to handle. mpiexec uses the words only if the rank dies.
LONG WINAPI handle_exception(EXCEPTION_POINTERS* exception) {
  static std::atomic<bool> is_speaking = false;
  const bool is_system_error = exception->ExceptionRecord->ExceptionCode >> 28 == 0xC;
  if (is_system_error && !is_speaking.exchange(true)) {
    speak(on_crash, *exception->ContextRecord);
    is_speaking = false;
  }
  return EXCEPTION_CONTINUE_SEARCH;
}

void handle_abort(int /*signal*/) {
  const void* room[64];
  on_crash(without_own_frames(capture_stack(room)));
}

}  // namespace

void call_on_crash(LastWords* words) {
  on_crash = words;
  ULONG guarantee = stack_for_last_words;
  SetThreadStackGuarantee(&guarantee);
  AddVectoredExceptionHandler(0, handle_exception);
  if (const auto previous = std::signal(SIGABRT, handle_abort); previous != SIG_DFL) std::signal(SIGABRT, previous);
}

void call_and_freeze_after(std::chrono::milliseconds delay, LastWords* words) {
  HANDLE caller = OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT, FALSE, GetCurrentThreadId());
  std::thread([=] {
    const OwnThread own;
    std::this_thread::sleep_for(delay);
    CONTEXT context{};
    context.ContextFlags = CONTEXT_FULL;
    if (SuspendThread(caller) != static_cast<DWORD>(-1) && GetThreadContext(caller, &context)) speak(words, context);
  }).detach();
}

}  // namespace weft
