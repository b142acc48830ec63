// Stacks that take turns on one thread. They last as long as the process.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace weft {

class Fibers {
 public:
  // The stack that made the fibers.
  static constexpr int outside = -1;

  // Each has as much stack as the program's first thread, and starts in `entry`, which never returns.
  Fibers(int count, void (*entry)());
  ~Fibers();

  // `from` is the caller, and `to` a fiber. Returns once some fiber switches back to it. Throws if there is no room for
  // another stack.
  void pass(int from, int to);
  // Of a suspended fiber, from its innermost call on. Empty where the system does not tell.
  std::span<const std::byte> stack_in_use(int fiber) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace weft
