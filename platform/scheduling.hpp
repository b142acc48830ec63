// How much processor this process may use, and how to give it up.
#pragma once

namespace weft {

// The cores that this process may run on at once, after its affinity mask and any CPU quota. At least 1.
int usable_cores();

// Lets another runnable thread have this core, if there is one.
void yield_core();

}  // namespace weft
