// Waiting for memory that other ranks change.
#pragma once

#include <functional>

#include "mpi/rma/window.hpp"

namespace weft::rma {

// For a change that wakes nobody. `done` is not called again once it has said yes.
void poll_until(Process& process, const std::function<bool()>& done);

// Returns once `done`, which looks at this rank's memory in the window. Another thread may be the one to call it.
void wait_for_change(Window& window, const std::function<bool()>& done);

// For a call that a program may repeat until its window changes: lets other ranks, and simulated time, move on.
void give_way(Window& window);

}  // namespace weft::rma
