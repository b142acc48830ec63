#include "sim/program_time.hpp"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

#include "platform/console.hpp"
#include "platform/program/clocks.hpp"
#include "sim/endpoint.hpp"
#include "sim/fiber_host.hpp"

namespace weft::sim {
namespace {

using std::chrono::nanoseconds;

struct RankTime {
  Endpoint* endpoint = nullptr;
  Time before_joining{};
  Time asleep{};
};

constinit RankTime rank_time;
constinit const std::string* real_time_note = nullptr;

// Computing does not count before MPI starts, and yet a loop on the clock has to end.
constexpr Time early_tick = std::chrono::nanoseconds(100);

// The program has called the C library, which throws nothing.
template <class Action>
auto or_exit(Action action) {
  try {
    return action();
  } catch (const std::exception& fault) {
    std::fflush(nullptr);
    report(fault.what());
    std::_Exit(EXIT_FAILURE);
  }
}

void pass_before_joining(Time time) {
  rank_time.before_joining += time;
  check_in_range(rank_time.before_joining);
}

// A signal handler may ask while the rank is in the simulator.
Time now() {
  Endpoint* const endpoint = rank_time.endpoint;
  if (endpoint == nullptr) return rank_time.before_joining += early_tick;
  return endpoint->is_in_call() ? endpoint->clock() : or_exit([&] { return endpoint->now(); });
}

void sleep(nanoseconds asked) {
  Endpoint* const endpoint = rank_time.endpoint;
  if (endpoint != nullptr && endpoint->is_in_call()) return;
  const Time time = std::min(asked, std::chrono::floor<nanoseconds>(end_of_time));
  rank_time.asleep += time;
  or_exit([&] {
    if (endpoint != nullptr) return endpoint->rest(time);
    pass_before_joining(time);
    yield_to_other_ranks();
  });
}

}  // namespace

void start_program_time(std::chrono::seconds start) {
  real_time_note = new std::string(redirect_clocks({
      .start = start,
      .elapsed = [] { return std::chrono::floor<nanoseconds>(now()); },
      .awake = [] { return std::chrono::floor<nanoseconds>(now() - rank_time.asleep); },
      .sleep = sleep,
  }));
}

bool is_simulated() { return real_time_note != nullptr; }

Variable program_time_variable() { return bytes_of(rank_time); }

Time join_program_time(Endpoint& endpoint, Lobby& lobby) {
  if (!is_simulated()) return {};
  rank_time.endpoint = &endpoint;
  const std::scoped_lock lock(lobby.lock);
  auto& note = lobby.real_time_note;
  if (note.front() == '\0') real_time_note->copy(note.data(), note.size() - 1);
  return rank_time.before_joining;
}

Account own_account() { return rank_time.endpoint != nullptr ? rank_time.endpoint->account() : Account(); }

Aside::Aside() : endpoint_(rank_time.endpoint) {
  if (endpoint_ != nullptr) endpoint_->enter();
}

Aside::~Aside() {
  if (endpoint_ != nullptr) endpoint_->leave();
}

void declare_computing(Time time) {
  if (rank_time.endpoint != nullptr) return rank_time.endpoint->declare_computing(time);
  if (is_simulated()) pass_before_joining(time);
}

}  // namespace weft::sim
