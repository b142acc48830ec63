#include "sim/lookout.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "platform/threads.hpp"

namespace weft::sim {

using namespace std::chrono_literals;

Lookout::Lookout(std::function<bool()> look) : look_(std::move(look)), thread_([this] { keep_watch(); }) {}

Lookout::~Lookout() {
  {
    const std::scoped_lock lock(mutex_);
    is_dismissed_ = true;
  }
  dismissal_.notify_one();
  thread_.join();
}

// Requests come in bursts, and most ranks call the simulator soon enough by themselves.
void Lookout::keep_watch() {
  const OwnThread own;
  std::unique_lock lock(mutex_);
  for (auto nap = 1ms; !dismissal_.wait_for(lock, nap, [&] { return is_dismissed_; });) {
    const std::unique_lock rank_is_idle(rank_is_busy_, std::try_to_lock);
    nap = rank_is_idle && look_() ? 1ms : std::min(2 * nap, 32ms);
  }
}

}  // namespace weft::sim
