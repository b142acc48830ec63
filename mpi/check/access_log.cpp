#include "mpi/check/access_log.hpp"

#include <algorithm>
#include <array>

namespace weft::check {
namespace {

// Bounds the memory of a long epoch. Later accesses go unchecked.
constexpr std::size_t most_touches = std::size_t{1} << 18;

bool writes(Effect effect) { return effect == Effect::put || effect == Effect::update; }

}  // namespace

void AccessLog::add(const Side& caller, Effect effect, std::uint64_t detail, const Footprint& offsets) {
  if (touches_.size() >= most_touches) return;
  const auto known = std::ranges::find_if(
      callers_, [&](const Side& side) { return side.place == caller.place && side.call == caller.call; });
  const auto index = static_cast<std::size_t>(known - callers_.begin());
  if (known == callers_.end()) callers_.push_back(caller);
  for (const Run& run : offsets.runs()) touches_.push_back({run, detail, index, effect});
}

std::string AccessLog::note() const {
  std::string note;
  put_number(note, callers_.size());
  for (const Side& caller : callers_) put_side(note, caller);
  for (const Touch& touch : touches_) {
    for (const std::uint64_t number : {touch.run.start, touch.run.end, touch.detail, std::uint64_t{touch.caller},
                                       static_cast<std::uint64_t>(touch.effect)}) {
      put_number(note, number);
    }
  }
  return note;
}

void AccessLog::add(std::string_view note) {
  const std::size_t first_caller = callers_.size();
  for (std::uint64_t left = take_number(note); left > 0; --left) callers_.push_back(take_side(note));
  while (!note.empty()) {
    Touch& touch = touches_.emplace_back();
    for (std::uint64_t* number : {&touch.run.start, &touch.run.end, &touch.detail}) *number = take_number(note);
    touch.caller = first_caller + take_number(note);
    touch.effect = static_cast<Effect>(take_number(note));
  }
}

bool AccessLog::conflict(const Touch& one, const Touch& other) {
  if (one.effect == other.effect) {
    return writes(one.effect) && (one.detail != other.detail || (one.effect == Effect::put && one.run != other.run));
  }
  const auto either_is = [&](Effect effect) { return one.effect == effect || other.effect == effect; };
  return either_is(Effect::put) || (either_is(Effect::get) && either_is(Effect::update));
}

Side AccessLog::side_of(const Touch& touch) const {
  const char* const verb = touch.effect == Effect::put      ? "writes"
                           : touch.effect == Effect::update ? "updates"
                                                            : "reads";
  return callers_.at(touch.caller).doing(text(verb, " bytes ", touch.run.start, " to ", touch.run.end - 1));
}

// In the order of their starts, a touch need only be compared with the one of each effect that reaches farthest.
void AccessLog::require_no_conflict(const Reporter& reporter, int target) {
  std::ranges::stable_sort(touches_, {}, [](const Touch& touch) { return touch.run.start; });
  std::array<const Touch*, 4> farthest{};
  for (const Touch& touch : touches_) {
    for (const Touch* earlier : farthest) {
      if (earlier == nullptr || earlier->run.end <= touch.run.start || !conflict(*earlier, touch)) continue;
      reporter.stop(text("two accesses to the window of rank ", target, " conflict within one epoch"),
                    {side_of(*earlier), side_of(touch)},
                    "Put a fence, flush or unlock between them, or make both accumulates of one datatype.");
    }
    const Touch*& leader = farthest.at(static_cast<std::size_t>(touch.effect));
    if (leader == nullptr || touch.run.end > leader->run.end) leader = &touch;
  }
}

void AccessLog::require_no_write(const Reporter& reporter, const Side& promise) const {
  const auto write = std::ranges::find_if(touches_, writes, &Touch::effect);
  if (write == touches_.end()) return;
  reporter.stop("a window was written in an epoch for which its rank had ruled that out", {promise, side_of(*write)},
                "Leave out MPI_MODE_NOPUT on a rank that is written to.");
}

void AccessLog::keep_only_puts() {
  std::erase_if(touches_, [](const Touch& touch) { return touch.effect != Effect::put; });
}

}  // namespace weft::check
