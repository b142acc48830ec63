#include "bootstrap/whereabouts.hpp"

#include <cstdlib>

#include "platform/environment.hpp"
#include "platform/frames.hpp"
#include "platform/last_words.hpp"

namespace weft {
namespace {

using Stack = std::span<const void* const>;

// Signal handlers can be given nothing.
struct Followed {
  // A forked child shares the channel, and is not the rank.
  bool is_here() const { return process == process_id(); }

  LauncherLine* line;
  const Call* latest;
  const bool* is_running;
  std::int64_t process;
} followed{};

void tell(LauncherLine& line, Whereabouts what, const Call& call, Stack stack) {
  ShortText place;
  add_place(place, stack);
  line.send_last_words(static_cast<int>(what), call.name != nullptr ? call.name : "", place.view());
}

bool is_in_library(Stack stack) {
  for (const void* address : stack) {
    const Frame::Owner owner = frame_at(address).owner;
    if (owner == Frame::Owner::weft || owner == Frame::Owner::program) return owner == Frame::Owner::weft;
  }
  return false;
}

}  // namespace

void tell_of_call(LauncherLine& line, Whereabouts what, const Call& call) { tell(line, what, call, {&call.site, 1}); }

void tell_of_stack(LauncherLine& line, bool has_crashed, const Call& latest, Stack stack) {
  const Call call = is_in_library(stack) ? latest : Call();
  tell(line, has_crashed ? Whereabouts::crashed : Whereabouts::running, call, stack);
}

std::optional<std::chrono::milliseconds> time_left(LauncherLine& line) {
  if (!environment_variable(control::timed_variable)) return std::nullopt;
  const std::string left = line.ask({.kind = control::Kind::time_left});
  return left.empty() ? std::nullopt : std::optional(std::chrono::milliseconds(std::stoll(left)));
}

void follow_process(LauncherLine& line, const Call& latest, const bool& is_running) {
  followed = {&line, &latest, &is_running, process_id()};
  call_on_crash([](Stack stack) {
    if (followed.is_here()) tell_of_stack(*followed.line, true, *followed.latest, stack);
  });
  std::atexit([] {
    if (followed.is_here() && *followed.is_running)
      tell_of_call(*followed.line, Whereabouts::after_call, *followed.latest);
  });
  if (const std::optional<std::chrono::milliseconds> left = time_left(line)) {
    call_and_freeze_after(*left, [](Stack stack) { tell_of_stack(*followed.line, false, *followed.latest, stack); });
  }
}

}  // namespace weft
