// Shares memory among processes that another launcher started, and that so inherit none.
#pragma once

#include <cstdint>
#include <string>

namespace weft {

// Turns the token of a SharedSpace in a running process of this user into one that opens the space here.
std::string adopt_space(std::int64_t process, const std::string& token);

}  // namespace weft
