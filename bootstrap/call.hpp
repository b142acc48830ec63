// One call of the program into the library.
#pragma once

namespace weft {

struct Call {
  const char* name = nullptr;
  const void* site = nullptr;  // its return address; null where only the stack can tell
};

}  // namespace weft
