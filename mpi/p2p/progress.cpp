#include "mpi/p2p/progress.hpp"

#include "platform/scheduling.hpp"

namespace weft {
namespace {

using namespace std::chrono_literals;

// Waking takes some 20 µs, so a wait that has lasted this long loses little by sleeping.
constexpr auto longest_yielding = 2ms;
constexpr int yields_between_clocks = 8;

// About 20 µs in either case: a poll of sockets is a call to the system.
int spins_before_yielding(DeviceKind device) { return device == DeviceKind::shm ? 600 : 40; }

}  // namespace

Progress::Progress(Device& device, Messenger& messenger, Lock& lock, const Job& job)
    : device_(&device),
      messenger_(messenger),
      lock_(lock),
      is_simulated_(device.traits().simulated),
      is_crowded_(job.is_crowded()),
      spins_(is_crowded_ ? 0 : spins_before_yielding(job.device)) {}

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

void Progress::step(Idleness& idleness) {
  // A simulated poll has to wait for the other ranks' clocks, so one that finds nothing costs as much as the sleep.
  if (is_simulated_ && !lock_.is_on() && deferred_.empty() && !messenger_.has_own_work()) device_->sleep();
  if (poll()) {
    idleness.polls = 0;
    return;
  }
  // Another thread may yet send, so the simulator cannot be told that this rank only waits.
  if (is_simulated_) return lock_.is_on() ? device_->idle() : device_->sleep();
  const int yields = idleness.polls++ - spins_;
  if (yields < 0) return relax();
  if (yields > 0 && yields % yields_between_clocks == 0) {
    const auto now = std::chrono::steady_clock::now();
    if (yields == yields_between_clocks) idleness.yielding_since = now;
    if (now - idleness.yielding_since > longest_yielding) {
      --idleness.polls;  // a wake-up for nothing goes straight back to sleep
      return lock_.is_on() ? lock_.sleep(*device_) : device_->sleep();
    }
  }
  yield_core();
}

void Progress::give_way() {
  device_->idle();
  if (lock_.is_wanted() || (is_crowded_ && !is_simulated_)) {
    const Unlocked unlocked(lock_);
    yield_core();
  }
}

}  // namespace weft
