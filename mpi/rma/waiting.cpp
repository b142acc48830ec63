#include "mpi/rma/waiting.hpp"

#include <chrono>
#include <optional>
#include <thread>
#include <utility>

#include "platform/scheduling.hpp"

namespace weft::rma {
namespace {

constexpr std::uint64_t polls_before_yielding = 500;
constexpr std::uint64_t polls_before_napping = 10'000;
constexpr std::chrono::microseconds nap{50};

// On a node nothing depends on these polls but other operations, and with too few cores other ranks.
constexpr int flushes_between_polls = 256;
constexpr int crowded_flushes_between_polls = 8;

// Nothing would wake a sleeper. The lock is kept unless it is wanted, so that all that happens is seen here.
void nap_until(Process& process, const std::function<bool()>& done) {
  Vigil* const vigil = process.progress().vigil();
  auto next_look = std::chrono::steady_clock::now() + longest_sleep;
  for (bool was_reported = false;;) {
    const auto now = std::chrono::steady_clock::now();
    const bool is_asked = now >= next_look && vigil != nullptr && vigil->is_asked();
    if (now >= next_look) next_look = now + longest_sleep;
    if (process.progress().poll()) was_reported = false;
    if (done()) return;
    if (is_asked) vigil->report(Vigil::Stall::waiting, {}, !std::exchange(was_reported, true));
    std::optional<Unlocked> unlocked;
    if (process.lock.is_wanted()) {
      unlocked.emplace(process.lock);
      was_reported = false;
    }
    std::this_thread::sleep_for(nap);
  }
}

}  // namespace

void poll_until(Process& process, const std::function<bool()>& done) {
  const bool is_simulated = process.device->traits().simulated;
  for (std::uint64_t polls = 0; !process.progress().test(done); ++polls) {
    if (is_simulated || polls < polls_before_yielding) {
      relax();
    } else if (polls < polls_before_napping) {
      const Unlocked unlocked(process.lock);
      yield_core();
    } else {
      return nap_until(process, done);
    }
  }
}

void wait_for_change(Window& window, const std::function<bool()>& done) {
  window.is_on_node ? poll_until(window.process, done) : window.process.progress().wait_until(std::ref(done));
}

void give_way(Window& window) {
  window.flushes_before_poll =
      window.process.bootstrap->job().is_crowded() ? crowded_flushes_between_polls : flushes_between_polls;
  window.has_read_itself = false;
  window.process.progress().test([] { return false; });
}

}  // namespace weft::rma
