// Waiting when several threads may call MPI at once. One waiter leads: it polls, and wakes the others, who sleep, as
// their waits end. It keeps the lock until someone else wants it.
#include <condition_variable>

#include "mpi/p2p/progress.hpp"
#include "platform/scheduling.hpp"

namespace weft {

struct Progress::Follower {
  const std::function<bool()>& done;
  std::condition_variable_any woken{};
};

void Progress::wait_among_threads(const std::function<bool()>& done, const Awaited& awaited) {
  const std::thread::id self = std::this_thread::get_id();
  while (!done()) {
    if (leader_ != std::thread::id() && leader_ != self) {
      follow(done);
      continue;
    }
    // A program's own function, called from a poll, may wait in its turn.
    const std::thread::id outer = std::exchange(leader_, self);
    lead(done, awaited);
    leader_ = outer;
  }
  if (leader_ == std::thread::id() && !followers_.empty()) {
    followers_.back()->woken.notify_one();
    followers_.pop_back();
  }
}

void Progress::follow(const std::function<bool()>& done) {
  Follower follower{done};
  followers_.push_back(&follower);
  const Call call = lock_.call;
  follower.woken.wait(lock_);
  lock_.call = call;
  std::erase(followers_, &follower);
}

void Progress::lead(const std::function<bool()>& done, const Awaited& awaited) {
  for (Idleness idleness;;) {
    std::erase_if(followers_, [](Follower* follower) {
      if (!follower->done()) return false;
      follower->woken.notify_one();
      return true;
    });
    if (done()) return;
    if (step(idleness)) report(idleness, awaited);
    if (!lock_.is_wanted()) continue;
    idleness.is_asked = idleness.was_reported = false;
    const Unlocked unlocked(lock_);
    yield_core();
  }
}

}  // namespace weft
