// A rank's part in finding deadlocks: when its wait stalls, it says what for.
#pragma once

#include <memory>

#include "mpi/core/process.hpp"

namespace weft {

std::unique_ptr<Vigil> make_vigil(Process& process);

}  // namespace weft
