// Turns errno into an exception.
#pragma once

#include <cerrno>
#include <string>
#include <system_error>

namespace weft {

[[noreturn]] inline void throw_system_error(const std::string& what, int code = errno) {
  throw std::system_error(code, std::generic_category(), what);
}

}  // namespace weft
