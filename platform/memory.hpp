// How much memory there is for a job.
#pragma once

#include <cstdint>

namespace weft {

// In bytes: what can still be had without ending other programs, within any limit on this process's group.
std::uint64_t usable_memory();

}  // namespace weft
