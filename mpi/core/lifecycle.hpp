// Starting and ending MPI.
#pragma once

#include "mpi/core/process.hpp"

namespace weft {

int init_thread(Process& process, int* argc, char*** argv, int required);
inline void init(Process& process, int* argc, char*** argv) { init_thread(process, argc, argv, MPI_THREAD_SINGLE); }
void finalize(Process& process);
[[noreturn]] void abort(Process& process, MPI_Comm comm, int code);

inline bool initialized(const Process& process) { return process.was_initialized; }
inline bool finalized(const Process& process) { return process.was_finalized; }
inline int query_thread(const Process& process) { return process.thread_level; }
inline bool is_thread_main(const Process& process) { return std::this_thread::get_id() == process.main_thread; }

}  // namespace weft
