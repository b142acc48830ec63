// What every C entry point starts and ends with. This is the only code that knows where the Process is.
#pragma once

#include <mpi.h>

#include "mpi/core/process.hpp"
#include "platform/compiler.hpp"

namespace weft {

// A plain global, which a host of several ranks in one process can switch. Null before the first call.
extern WEFT_HIDDEN Process* current_process;

Process& ensure_process();
[[noreturn]] void fail_not_running();

// For the calls that are allowed before MPI_Init and after MPI_Finalize.
struct AnyTimeEntry {
  Process& process = ensure_process();
};

struct Entry {
  WEFT_INLINE static Process& running_process() {
    if (current_process == nullptr || !current_process->is_running) fail_not_running();
    return *current_process;
  }

  Process& process = running_process();
};

// Gives the exception in flight to the error handler of the call's object, and returns the code for the program.
int handle_error(const char* call, MPI_Comm comm = MPI_COMM_SELF) noexcept;
inline int handle_error(const char* call, const MPI_Comm* comm) noexcept {
  return handle_error(call, comm != nullptr ? *comm : MPI_COMM_SELF);
}

}  // namespace weft
