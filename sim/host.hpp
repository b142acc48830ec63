// How a simulated rank is run: how it takes turns at the engine, how it waits, and how its computing is timed.
#pragma once

#include <chrono>
#include <memory>

#include "platform/shared_space.hpp"
#include "sim/world.hpp"

namespace weft::sim {

class Host {
 public:
  virtual ~Host() = default;

  virtual World& world() = 0;

  // The engine is this rank's alone between these two. Ending a turn advances the engine and, if the turn left the
  // rank waiting, returns once it may run again.
  virtual void begin_turn() = 0;
  virtual void end_turn() = 0;
  // Ends a turn that failed.
  virtual void abandon_turn() noexcept = 0;

  // The rank goes back to its program, at `clock`.
  virtual void start_computing(Time clock) = 0;
  // It is back, having computed for the simulated time returned.
  virtual Time stop_computing() = 0;

  // Whether another thread may take the rank's turns while it computes, and then what moves its clock meanwhile.
  virtual bool allows_lookout() const { return false; }
  virtual void follow_computing_ranks() {}

  // Called once the rank has stepped away. On return it may exit.
  virtual void leave() = 0;
};

// How long a rank's node takes for what took this machine `used`.
inline Time simulated_computing(const Model& model, int rank, std::chrono::nanoseconds used) {
  return from_seconds(std::chrono::duration<double>(used).count() / (model.speedup * model.speed_of(rank)));
}

// Each rank is a process of its own, or a thread. `cores` is how many of them can run at once.
std::unique_ptr<Host> open_process_host(const SharedSpace& space, int rank, int cores);

}  // namespace weft::sim
