#include "mpi/p2p/progress.hpp"

#include <utility>

#include "platform/scheduling.hpp"

namespace weft {
namespace {

using namespace std::chrono_literals;

// Waking takes some 20 µs, so a wait that has lasted this long loses little by sleeping.
constexpr auto longest_yielding = 2ms;
constexpr int yields_between_clocks = 8;
constexpr int idle_steps_between_counts = 256;
constexpr unsigned tests_between_clocks = 4096;

// About 20 µs in either case: a poll of sockets is a call to the system.
int spins_before_yielding(DeviceKind device) { return device == DeviceKind::shm ? 600 : 40; }

}  // namespace

Progress::Progress(Device& device, Messenger& messenger, Lock& lock, const Job& job)
    : device_(&device),
      messenger_(messenger),
      lock_(lock),
      is_simulated_(device.traits().simulated),
      is_crowded_(job.is_crowded()),
      spins_(is_crowded_ ? 0 : spins_before_yielding(job.spans_nodes() ? DeviceKind::tcp : job.device)) {}

void Progress::use_bridge(Device& bridge) {
  device_ = &bridge;
  spins_ = std::min(spins_, spins_before_yielding(DeviceKind::tcp));
}

bool Progress::poll() {
  bool happened = messenger_.poll();
  while (Deferred* work = deferred_.pop_front()) {
    work->run();
    happened = true;
  }
  return happened;
}

bool Progress::step(Idleness& idleness) {
  // A simulated poll has to wait for the other ranks' clocks, so one that finds nothing costs as much as the sleep.
  const bool sleeps_first = is_simulated_ && !lock_.is_on() && deferred_.empty() && !messenger_.has_own_work();
  if (sleeps_first && sleep_in_simulation(idleness)) return true;
  if (poll()) {
    idleness.polls = 0;
    idleness.is_asked = idleness.was_reported = idleness.is_alone = false;
    return false;
  }
  if (is_simulated_) return sleep_in_simulation(idleness);
  const int yields = idleness.polls++ - spins_;
  if (yields < 0) {
    relax();
    return false;
  }
  if (yields > 0 && yields % yields_between_clocks == 0) {
    const auto now = std::chrono::steady_clock::now();
    if (yields == yields_between_clocks) idleness.yielding_since = now;
    if (now - idleness.yielding_since > longest_yielding) return sleep(idleness, now - idleness.yielding_since);
  }
  yield_core();
  return false;
}

// A report answers a question only if the rank has looked for work after the question came.
bool Progress::sleep(Idleness& idleness, std::chrono::steady_clock::duration idle_for) {
  --idleness.polls;  // a wake-up for nothing goes straight back to sleep
  if (idleness.is_asked) return true;
  const auto asleep_since = std::chrono::steady_clock::now();
  lock_.is_on() ? lock_.sleep(*device_) : device_->sleep();
  idle_for += std::chrono::steady_clock::now() - asleep_since;
  idleness.is_asked = idle_for >= longest_sleep && vigil_ && vigil_->is_asked();
  return false;
}

bool Progress::sleep_in_simulation(Idleness& idleness) {
  try {
    // While another thread may yet send, the simulator cannot be told that this rank only waits.
    if (lock_.is_on() && ++idleness.polls % idle_steps_between_counts == 0) {
      idleness.is_alone = vigil_ && !vigil_->has_company();
    }
    lock_.is_on() && !idleness.is_alone ? device_->idle() : device_->sleep();
  } catch (const Deadlock&) {
    if (!vigil_) throw;
    idleness.is_final = true;
  }
  return idleness.is_final;
}

void Progress::report(Idleness& idleness, const Awaited& awaited) {
  idleness.is_asked = false;
  const Vigil::Stall stall = idleness.is_final ? Vigil::Stall::final : Vigil::Stall::waiting;
  vigil_->report(stall, awaited, !std::exchange(idleness.was_reported, true));
}

// A loop that takes long over its tests is doing something else too.
void Progress::note_polling() {
  const auto now = std::chrono::steady_clock::now();
  const bool is_tight = now - std::exchange(failed_tests_.counted_at, now) < longest_sleep;
  if (!is_tight) failed_tests_.was_reported = false;
  if (!is_tight || !vigil_ || !vigil_->is_asked()) return;
  vigil_->report(Vigil::Stall::polling, {}, !std::exchange(failed_tests_.was_reported, true));
}

void Progress::give_way() {
  device_->idle();
  if (++failed_tests_.count % tests_between_clocks == 0 && !is_simulated_) note_polling();
  if (lock_.is_wanted() || (is_crowded_ && !is_simulated_)) {
    const Unlocked unlocked(lock_);
    yield_core();
  }
}

}  // namespace weft
