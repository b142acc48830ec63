// Runs a job: starts its ranks, serves them, and decides when and how it ends.
#pragma once

#include "tools/mpiexec/options.hpp"

namespace weft::launch {

// Returns mpiexec's exit status. Throws if the job cannot begin.
int run_job(Options options, int usable_cores);

}  // namespace weft::launch
