// The way in which a window's accesses and locks get to their targets. All its ranks take the same one.
#pragma once

#include <memory>

#include "mpi/rma/target.hpp"

namespace weft {
class Window;
}

namespace weft::rma {

class Route {
 public:
  virtual ~Route() = default;

  // What is not over on return is among the target's parts, or is covered by the part that confirm() adds.
  virtual void start(Target& target, const Access& access) = 0;
  virtual void confirm(Target& /*target*/) {}

  // Returns once the lock is held in the mode that the target notes.
  virtual void lock(Target& target) = 0;
  // Confirms, and lets the lock go once the accesses under it have taken effect.
  virtual void unlock(Target& target, LockMode mode) = 0;
};

// Among the ranks of one node. Every access is over when it returns.
std::unique_ptr<Route> make_node_route(Window& window);
// Over any device. The target's processor does the work.
std::unique_ptr<Route> make_message_route(Window& window);
// By an adapter's own put, get and atomics, and by messages where it has none that serve.
std::unique_ptr<Route> make_adapter_route(Window& window);

// For a target whose window starts at `base` in this process.
void access_mapped(Window& window, const Target& target, std::byte* base, const Access& access);

}  // namespace weft::rma
