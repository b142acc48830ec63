// Rounds a size up to a multiple.
#pragma once

#include <cstddef>

namespace weft {

constexpr std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace weft
