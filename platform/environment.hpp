// Facts about this process and its machine. All text is UTF-8.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

namespace weft {

std::optional<std::string> environment_variable(const std::string& name);

// The machine's own name, with no look-up.
std::string host_name();

std::int64_t process_id();

// The smallest step of std::chrono::steady_clock.
std::chrono::nanoseconds clock_resolution();

}  // namespace weft
