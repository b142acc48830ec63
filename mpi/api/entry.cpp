#include "mpi/api/entry.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <new>
#include <utility>

namespace weft {

std::atomic<Process*> current_process = nullptr;

// It is never destroyed: a program may call MPI from its own exit handlers.
Process& make_process() {
  static std::mutex mutex;
  const std::scoped_lock only_one(mutex);
  if (current_process.load() == nullptr) current_process.store(new Process);
  return *current_process.load();
}

namespace {

// `to_handler` gives an Error to the right handler, and returns the code.
template <class ToHandler>
int handle_with(Call call, ToHandler to_handler) noexcept {
  try {
    const AnyTimeEntry entry;
    Process& process = entry.process;
    try {
      throw;
    } catch (Error& thrown) {
      // The exception outlives the lock, and its reference to a communicator must not.
      const Error error = std::move(thrown);
      if (error.error_class != MPI_ERR_INTERN) return to_handler(process, error);
      end_job(process, MPI_ERR_INTERN, text(call.name, ": ", error.cause));
    } catch (const std::bad_alloc&) {
      end_job(process, MPI_ERR_NO_MEM, text(call.name, ": out of memory"));
    } catch (const std::exception& fault) {
      // These strike in the middle of progress, and leave operations in no state to go on from.
      if (!process.bootstrap) throw;
      end_job(process, MPI_ERR_OTHER, text(call.name, ": ", fault.what()));
    }
  } catch (const std::exception& fault) {
    // There is no launcher to tell.
    std::fprintf(stderr, "weft: %s: %s\n", call.name, fault.what());
    std::fflush(nullptr);
    std::_Exit(MPI_ERR_OTHER);
  }
}

}  // namespace

int handle_error(Call call, MPI_Comm comm) noexcept {
  return handle_with(call, [&](Process& process, const Error& error) {
    return raise(process, call, error, process.comms.find(comm));
  });
}

int handle_error(Call call, MPI_Session session) noexcept {
  return handle_with(call, [&](Process& process, const Error& error) {
    Session* found = process.sessions.find(session);
    return found != nullptr ? raise(process, call, error, *found) : raise(process, call, error, nullptr);
  });
}

int handle_error(Call call, MPI_Win win) noexcept {
  return handle_with(call, [&](Process& process, const Error& error) {
    Window* found = process.windows.find(win);
    return found != nullptr ? raise(process, call, error, *found) : raise(process, call, error, nullptr);
  });
}

int handle_error(Call call, MPI_Errhandler errhandler) noexcept {
  return handle_with(call, [&](Process& process, const Error& error) {
    Errhandler* found = error.error_class != MPI_ERR_ERRHANDLER ? process.errhandlers.find(errhandler) : nullptr;
    return found != nullptr ? raise(process, call, error, *found) : raise(process, call, error, nullptr);
  });
}

int handle_tool_error(Call /*call*/) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return error.error_class >= MPI_T_ERR_CANNOT_INIT ? error.error_class : MPI_T_ERR_INVALID;
  } catch (const std::bad_alloc&) {
    return MPI_T_ERR_MEMORY;
  } catch (const std::exception&) {
    return MPI_T_ERR_INVALID;
  }
}

}  // namespace weft
