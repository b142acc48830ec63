// Lets the optional tools see a rank's calls and messages. While none is on, none of this runs.
#pragma once

namespace weft {

struct Process;

// Called once, when the messenger has been made.
void start_watching(Process& process);

// Around every call that needs MPI to be running, with the lock held. `process.lock.call` says which it is.
void enter_watched(Process& process);
void leave_watched(Process& process) noexcept;

}  // namespace weft
