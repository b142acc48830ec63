#include "mpi/rma/waiting.hpp"

#include <chrono>
#include <thread>

#include "platform/scheduling.hpp"

namespace weft::rma {
namespace {

constexpr std::uint64_t polls_before_yielding = 500;
constexpr std::uint64_t polls_before_napping = 10'000;
constexpr std::chrono::microseconds nap{50};

// On a node nothing depends on these polls but other operations, and with too few cores other ranks.
constexpr int flushes_between_polls = 256;
constexpr int crowded_flushes_between_polls = 8;

}  // namespace

void poll_until(Process& process, const std::function<bool()>& done) {
  const bool is_simulated = process.device->traits().simulated;
  for (std::uint64_t polls = 0; !process.progress().test(done); ++polls) {
    if (is_simulated || polls < polls_before_yielding) {
      relax();
    } else {
      const Unlocked unlocked(process.lock);
      polls < polls_before_napping ? yield_core() : std::this_thread::sleep_for(nap);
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
