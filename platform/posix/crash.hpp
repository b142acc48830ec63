// The one handler of the signals by which a program crashes.
#pragma once

namespace weft {

// `rescue` runs after the last words, and need not return.
void catch_crashes(void (*rescue)(int signal));

}  // namespace weft
