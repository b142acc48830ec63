// Runs a job's ranks on one host for an mpiexec on another. They end when its connection does.
#pragma once

#include "tools/mpiexec/options.hpp"

namespace weft::launch {

// For the mpiexec at the other end of our standard streams, as ssh or srun connect them.
[[noreturn]] void run_agent(int usable_cores);

// For the mpiexec whose ticket the options have. Only the options' own programs are run. Exits with the job's status.
[[noreturn]] void run_guest(const Options& options, int usable_cores);

}  // namespace weft::launch
