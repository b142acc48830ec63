// What a process of a simulated job does before its program starts.
#pragma once

#include "platform/program/instances.hpp"

namespace weft::sim {

// Call it while the MPI library is being loaded. Outside a simulated job it does nothing. `rank_state` is all that
// the library keeps for a rank in a global.
void take_over_if_simulated(Variable rank_state) noexcept;

}  // namespace weft::sim
