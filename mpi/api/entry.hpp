// What every C entry point starts and ends with. This is the only code that knows where the Process is.
#pragma once

#include <mpi.h>

#include <atomic>

#include "mpi/core/lifecycle.hpp"
#include "mpi/core/process.hpp"
#include "mpi/core/watch.hpp"
#include "platform/compiler.hpp"

namespace weft {

// One global, which a host of several ranks in one process can switch. Null before the first call.
extern WEFT_HIDDEN std::atomic<Process*> current_process;

Process& make_process();

WEFT_INLINE Process& ensure_process() {
  Process* process = current_process.load(std::memory_order_acquire);
  return process != nullptr ? *process : make_process();
}

// For a shortcut: null unless a call needs no lock and no other preparation.
WEFT_INLINE Process* plain_process() {
  Process* process = current_process.load(std::memory_order_acquire);
  return process != nullptr && !process->lock.is_on() && process->is_entry_plain ? process : nullptr;
}

// For the calls that any thread may make at any time. They read nothing that is not atomic or constant.
struct LocklessEntry {
  Process& process = ensure_process();
};

struct LockedEntry : LocklessEntry {
  WEFT_INLINE LockedEntry() { process.lock.lock(); }
  WEFT_INLINE ~LockedEntry() { process.lock.unlock(); }
};

// For the calls that are allowed before MPI_Init and after MPI_Finalize, and from any thread at every thread level.
struct AnyTimeEntry : LockedEntry {
  std::unique_lock<std::recursive_mutex> common_tables = process.lock.guard_common_tables();
};

struct Entry : LockedEntry {
  WEFT_INLINE explicit Entry(Call call) {
    process.lock.call = call;
    if (!process.is_entry_plain) [[unlikely]] {
      prepare_entry(process);
      is_checked = static_cast<bool>(process.checker);
    }
  }
  WEFT_INLINE ~Entry() {
    if (process.is_watched) [[unlikely]] {
      leave_watched(process);
    }
  }

  // Set only off the plain way, so that the compiler leaves its test out of that.
  bool is_checked = false;
};

// For the calls that start or end MPI, and so may wait while it is not running.
struct TurningEntry : AnyTimeEntry {
  explicit TurningEntry(Call call) { process.lock.call = call; }
};

// Gives the exception in flight to the error handler of the call's object, and returns the code for the program.
int handle_error(Call call, MPI_Comm comm = MPI_COMM_SELF) noexcept;
int handle_error(Call call, MPI_Session session) noexcept;
int handle_error(Call call, MPI_Win win) noexcept;
// For a call that has no object yet, and is given the handler of the one that it makes.
int handle_error(Call call, MPI_Errhandler errhandler) noexcept;
template <class Handle>
int handle_error(Call call, Handle** place) noexcept {
  return place != nullptr ? handle_error(call, *place) : handle_error(call);
}

// The tool interface returns its errors, and calls no handler.
int handle_tool_error(Call call) noexcept;

}  // namespace weft
