#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include "sim/host.hpp"
#include "sim/stopwatch.hpp"

namespace weft::sim {
namespace {

using namespace std::chrono_literals;

enum Bell : std::uint32_t { may_run, waiting, asleep };

constexpr ThreadId no_thread = 0;

class ProcessHost final : public Host {
 public:
  ProcessHost(const SharedSpace& space, int rank, int cores)
      : world_(space, nullptr),
        doorbells_(space),
        rank_(rank),
        seat_(world_.seats[rank]),
        has_own_core_(world_.model.ranks <= cores) {}

  World& world() override { return world_; }

  void begin_turn() override {
    world_.lobby.lock.lock();
    in_turn_ = true;
    world_.engine.arena().catch_up();
    seat_.arena_pieces = world_.engine.arena().pieces();
    handle_exits();
  }

  void end_turn() override {
    if (world_.engine.is_present(rank_) && world_.engine.status(rank_) != Engine::Status::running) seat_.bell = waiting;
    hand_over();
    if (has_own_core_) spin();
    sleep();
  }

  void abandon_turn() noexcept override { unlock(); }

  void start_computing(Time clock) override {
    if (!world_.model.computing_counts) return;
    stopwatch_.start();
    seat_.computing_from.store(clock, std::memory_order_relaxed);
    seat_.computing_since.store(stopwatch_.latest_start(), std::memory_order_relaxed);
    seat_.computing_thread.store(stopwatch_.thread(), std::memory_order_release);
  }

  Time stop_computing() override {
    if (!world_.model.computing_counts) return {};
    const Time computed = simulated_computing(world_.model, rank_, stopwatch_.stop());
    seat_.computing_thread = no_thread;
    return computed;
  }

  bool allows_lookout() const override { return world_.model.computing_counts; }

  // A rank reports its clock only when it calls in. Left at that, the first to start a long computation would hold
  // back all that are due a moment later, and ranks would compute one at a time.
  void follow_computing_ranks() override {
    Engine& engine = world_.engine;
    // Each look moves a clock a little, so the laggards might take turns for ever.
    for (int looks = 0; looks < std::min(world_.model.ranks, 64); ++looks) {
      const std::optional<int> laggard = engine.laggard();
      if (!laggard) return;
      const Time progress = std::min(progress_of(*laggard), engine.free_until(*laggard));
      if (progress <= engine.clock(*laggard)) return;
      engine.reach(*laggard, progress);
    }
  }

  // Packets on their way may lie in pieces of the arena that would end with this process.
  void leave() override {
    while (true) {
      begin_turn();
      const bool safe = arena_outlives_this_rank();
      hand_over();
      if (safe) return;
      std::this_thread::sleep_for(2ms);
    }
  }

 private:
  void unlock() {
    if (std::exchange(in_turn_, false)) world_.lobby.lock.unlock();
  }

  // Wakes others only after unlocking, as they may take this core at once.
  void hand_over() {
    resumed_.clear();
    world_.engine.advance(resumed_);
    std::erase_if(resumed_, [&](int rank) { return world_.seats[rank].bell.exchange(may_run) != asleep; });
    unlock();
    for (const int rank : resumed_) {
      if (rank != rank_) doorbells_.ring(rank, world_.seats[rank].bell);
    }
  }

  // Waking an idle core takes longer than most waits last.
  void spin() const {
    for (int tries = 0; tries < 500 && seat_.bell == waiting; ++tries) relax();
  }

  // Nobody rings for a rank that exits unannounced or is deep in computing, so a sleeper looks up now and then:
  // less often as the wait goes on, and when there are many to share the duty.
  void sleep() {
    std::uint32_t expected = waiting;
    if (!seat_.bell.compare_exchange_strong(expected, asleep)) return;
    const std::chrono::milliseconds shortest(2 + world_.model.ranks / 8);
    for (auto nap = shortest;; nap = std::min(nap + nap / 4 + 1ms, shortest + 50ms)) {
      doorbells_.sleep(rank_, seat_.bell, asleep, nap);
      if (seat_.bell == may_run) return;
      begin_turn();
      follow_computing_ranks();
      hand_over();
    }
  }

  void handle_exits() {
    const int reported = world_.lobby.exits_reported;
    if (std::exchange(world_.lobby.exits_handled, reported) == reported) return;
    for (int rank = 0; rank < world_.model.ranks; ++rank) {
      if (world_.seats[rank].exited) world_.engine.finish(rank);
    }
  }

  // The rank cannot begin another stretch meanwhile, as that takes a turn.
  Time progress_of(int rank) const {
    const Seat& seat = world_.seats[rank];
    const ThreadId thread = seat.computing_thread;
    if (thread == no_thread) return {};
    const std::optional<std::chrono::nanoseconds> used = thread_time(thread);
    if (!used || seat.computing_thread == no_thread) return {};
    return seat.computing_from.load() +
           simulated_computing(world_.model, rank, std::max(0ns, *used - seat.computing_since.load()));
  }

  bool arena_outlives_this_rank() const {
    if (seat_.arena_pieces == 1 || world_.engine.present_ranks() == 0) return true;
    for (int rank = 0; rank < world_.model.ranks; ++rank) {
      if (world_.engine.is_present(rank) && world_.seats[rank].arena_pieces >= seat_.arena_pieces) return true;
    }
    return false;
  }

  World world_;
  Doorbells doorbells_;
  int rank_;
  Seat& seat_;
  bool has_own_core_;
  bool in_turn_ = false;
  Stopwatch stopwatch_;
  std::vector<int> resumed_;
};

}  // namespace

std::unique_ptr<Host> open_process_host(const SharedSpace& space, int rank, int cores) {
  return std::make_unique<ProcessHost>(space, rank, cores);
}

}  // namespace weft::sim
