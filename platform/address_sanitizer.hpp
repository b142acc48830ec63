// What AddressSanitizer knows of a program's memory, where the program was built with it.
#pragma once

#include <cstddef>

namespace weft {

// Returns the first byte that belongs to no live variable or allocation, or null.
using PoisonSearch = void* (*)(void* start, std::size_t bytes);

// The sanitizer's function, or null if the process has none.
PoisonSearch find_poison_search();

}  // namespace weft
