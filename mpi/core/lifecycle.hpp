// Starting and ending MPI. It runs for as long as it has a user: a session, or the world between MPI_Init and
// MPI_Finalize. It can start again after the last one has left.
#pragma once

#include "mpi/core/process.hpp"

namespace weft {

void add_user(Process& process);
// Waits for the sends that the program no longer knows of, if the caller is the last user and so nobody else will.
void finish_sends_if_last(Process& process);
// The caller has said its farewells. After the last user, the process may exit.
void remove_user(Process& process);

[[noreturn]] void fail_not_running(const Process& process);
// What a call must do first, unless Process::is_entry_plain.
void prepare_entry(Process& process);
// Gives a simulated rank an attendant, or none. It runs only between the program's calls.
void set_attendant(Process& process, Attendant* attendant);

// For a session or a tool that brings threads of its own.
void admit_threads(Process& process);

Ref<Group> make_world_group(Process& process);
Ref<Group> make_self_group(Process& process);

int init_thread(Process& process, int* argc, char*** argv, int required);
inline void init(Process& process, int* argc, char*** argv) { init_thread(process, argc, argv, MPI_THREAD_SINGLE); }
void finalize(Process& process);
[[noreturn]] void abort(Process& process, MPI_Comm comm, int code);

inline bool initialized(const Process& process) { return process.was_initialized; }
inline bool finalized(const Process& process) { return process.was_finalized; }
inline int query_thread(const Process& process) { return process.thread_level; }
inline bool is_thread_main(const Process& process) { return std::this_thread::get_id() == process.main_thread; }

}  // namespace weft
