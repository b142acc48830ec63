// weft doctor: says which of the options' hosts, or which pair of them, cannot work and why.
#pragma once

#include "tools/mpiexec/options.hpp"

namespace weft::launch {

// Returns the exit status.
int run_doctor(const Options& options);

}  // namespace weft::launch
