// How much memory there is for a job, and large pieces of it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "platform/shared_space.hpp"

namespace weft {

// In bytes: what can still be had without ending other programs, within any limit on this process's group.
std::uint64_t usable_memory();

// Zeros that only this process sees, in large pages where the system grants them.
Mapping map_private(std::size_t bytes);

}  // namespace weft
