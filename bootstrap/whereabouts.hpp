// Tells mpiexec where a rank's program is, as it crashes, leaves without MPI_Finalize or runs out of time.
#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "bootstrap/call.hpp"
#include "bootstrap/launcher_line.hpp"

namespace weft {

// The number of a Kind::whereabouts message. Its key is a call's name, and its value a place.
enum class Whereabouts {
  // With these, the name is empty if the rank was in its own code.
  crashed,
  running,
  // With these, the place is the call's.
  after_call,
  in_or_after_call,  // a fiber that is switched out may be asleep in its own code
};

// These two allocate nothing.
void tell_of_call(LauncherLine& line, Whereabouts what, const Call& call);
void tell_of_stack(LauncherLine& line, bool has_crashed, const Call& latest, std::span<const void* const> stack);

// Under --timeout.
std::optional<std::chrono::milliseconds> time_left(LauncherLine& line);

// Does all of it for a rank that has its process to itself. `is_running` says whether MPI is.
void follow_process(LauncherLine& line, const Call& latest, const bool& is_running);

}  // namespace weft
