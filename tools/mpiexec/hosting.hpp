// Decides whether the ranks of a simulated job are processes or fibers.
#pragma once

#include <string>

#include "tools/mpiexec/options.hpp"
#include "tools/mpiexec/plan.hpp"

namespace weft::launch {

struct Hosting {
  bool as_fibers = false;
  std::string account = {};  // a line for the summary
};

// Throws LaunchError if the host that was asked for cannot run the program, or if the ranks cannot fit in memory.
Hosting choose_hosting(const Options& options, const Plan& plan);

}  // namespace weft::launch
