// Which processors this process may use, and moving among them.
#pragma once

#include <vector>

namespace weft {

// The numbers of one core's hardware threads.
using Core = std::vector<int>;

// The cores in this process's affinity mask, in the system's order. Never empty.
std::vector<Core> allowed_cores();

enum class Hardware { package, numa_node, l3_cache, l2_cache, l1_cache, core, thread };

// The processors, in ascending order, that share such hardware with `processor`. Empty if the system names none.
std::vector<int> processors_sharing(Hardware kind, int processor);

int current_processor();

// Continues the calling thread on `processor`, if it is allowed there, and leaves it free to move again.
void move_to_processor(int processor);

}  // namespace weft
