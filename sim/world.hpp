// One process's view of all that the launcher and the ranks of a simulated job share.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

#include "platform/compiler.hpp"
#include "platform/doorbells.hpp"
#include "platform/spin_lock.hpp"
#include "platform/thread_time.hpp"
#include "sim/engine.hpp"
#include "sim/model.hpp"
#include "sim/shared_arrays.hpp"

namespace weft::sim {

// Where a rank's simulated time went. The rest of its clock was waiting.
struct Totals {
  Time computing;
  Time communicating;
  std::uint64_t packets;
  std::uint64_t bytes;
};

// What the process host keeps for each rank.
struct alignas(cache_line) Seat {
  Doorbells::Word bell;
  std::atomic<bool> exited;
  // While the rank computes: its thread, that thread's time when it began, and the rank's clock then.
  std::atomic<ThreadId> computing_thread;
  std::atomic<std::chrono::nanoseconds> computing_since;
  std::atomic<Time> computing_from;
  std::size_t arena_pieces;
  Totals totals;
};

struct Lobby {
  SpinLock lock;  // guards the engine and whatever else is not atomic
  std::atomic<int> exits_reported;
  int exits_handled;
  std::atomic<int> current_fiber;        // so that the launcher knows whom to name after a crash
  std::array<char, 256> real_time_note;  // which of the program's clocks do not follow simulated time, and why

  // The launcher sets these before any rank starts.
  Time jitter;
  std::uint64_t seed;
  std::array<char, 4096> event_log;  // its path, or empty
};

class World {
 public:
  // The launcher gives the model, before any rank starts. A rank gives null and finds it there, as does a
  // process that `is_alone` and runs them all.
  World(const SharedSpace& space, const Model* given, bool is_alone = false);
  ~World();

  // Takes no lock and leaves the engine alone: a rank that was killed may hold the one and have left the other in
  // pieces. The ranks notice by themselves.
  void report_exit(int rank) {
    seats[rank].exited = true;
    ++lobby.exits_reported;
  }

 private:
  SharedArrays arrays_;
  std::unique_ptr<EventLog> log_;

 public:
  const Model& model;
  Lobby& lobby;
  std::span<Seat> seats;
  Engine engine;
};

}  // namespace weft::sim
