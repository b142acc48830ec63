// Describes a rank's wait, and what lies around it unmatched.
#pragma once

#include "bootstrap/testimony.hpp"
#include "mpi/core/process.hpp"

namespace weft {

// Fills in all but the state and its age.
Testimony testify(Process& process, const Awaited& awaited);

}  // namespace weft
