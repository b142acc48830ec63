// A function of a loaded library, or null.
#pragma once

#include <bit>

#include "platform/win32/win32.hpp"

namespace weft {

template <class Function>
Function* exported(HMODULE library, const char* name) {
  return std::bit_cast<Function*>(GetProcAddress(library, name));
}

}  // namespace weft
