#include "mpi/api/entry.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <new>

namespace weft {

std::atomic<Process*> current_process = nullptr;

// It is never destroyed: a program may call MPI from its own exit handlers.
Process& make_process() {
  static std::mutex mutex;
  const std::scoped_lock only_one(mutex);
  if (current_process.load() == nullptr) current_process.store(new Process);
  return *current_process.load();
}

void fail_not_running(const Process& process) {
  fail(MPI_ERR_OTHER, process.was_finalized ? "it was called after MPI_Finalize" : "it was called before MPI_Init");
}

int handle_error(const char* call, MPI_Comm comm) noexcept {
  try {
    const AnyTimeEntry entry;
    Process& process = entry.process;
    try {
      throw;
    } catch (const Error& error) {
      if (error.error_class != MPI_ERR_INTERN) return raise(process, call, error, process.comms.find(comm));
      end_job(process, MPI_ERR_INTERN, text(call, ": ", error.cause));
    } catch (const std::bad_alloc&) {
      end_job(process, MPI_ERR_NO_MEM, text(call, ": out of memory"));
    } catch (const std::exception& fault) {
      // These strike in the middle of progress, and leave operations in no state to go on from.
      if (!process.bootstrap) throw;
      end_job(process, MPI_ERR_OTHER, text(call, ": ", fault.what()));
    }
  } catch (const std::exception& fault) {
    // There is no launcher to tell.
    std::fprintf(stderr, "weft: %s: %s\n", call, fault.what());
    std::fflush(nullptr);
    std::_Exit(MPI_ERR_OTHER);
  }
}

}  // namespace weft
