// Which processors this process may use, and moving among them.
#pragma once

#include <vector>

namespace weft {

// The numbers of one core's hardware threads.
using Core = std::vector<int>;

// The cores in this process's affinity mask, in the system's order. Never empty.
std::vector<Core> allowed_cores();

int current_processor();

// Continues the calling thread on `processor`, if it is allowed there, and leaves it free to move again.
void move_to_processor(int processor);

}  // namespace weft
