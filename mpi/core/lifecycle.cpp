#include "mpi/core/lifecycle.hpp"

#include <utility>

#include "devices/open.hpp"
#include "mpi/check/leftovers.hpp"
#include "mpi/coll/driver.hpp"
#include "mpi/core/farewell.hpp"
#include "mpi/core/watch.hpp"
#include "mpi/dynamic/spawn.hpp"
#include "mpi/explain/vigil.hpp"
#include "mpi/record/recorder.hpp"
#include "mpi/rma/create.hpp"
#include "platform/places.hpp"

namespace weft {
namespace {

void define_comm(Process& process, MPI_Comm handle, const char* name, const Ref<Group>& group, int rank) {
  const Context context = Context::named(process.comms.bits(handle));
  // An object of its own under the predefined handle, so that it can be told from a handler that the program chose.
  const auto errhandler = make_ref<Errhandler>(Errhandler::Action::end_job);
  errhandler->handle = process.errhandlers.bits(MPI_ERRORS_ARE_FATAL);
  process.comms.define(handle, make_ref<Comm>(process, group, rank, context, errhandler)).name = name;
}

void start(Process& process) {
  const Job& job = process.join().job();
  process.device = open_device(*process.bootstrap);
  Messenger& messenger = process.messenger_when_running.emplace(*process.device, process.pool, job);
  process.progress_when_running.emplace(*process.device, messenger, process.lock, job).set_vigil(make_vigil(process));
  process.bootstrap->follow(process.lock.call);
  start_watching(process);
}

void reopen_if_closed(Process& process) {
  if (std::exchange(process.is_device_closed, false)) process.device->reopen();
}

}  // namespace

void add_user(Process& process) {
  if (!process.device) {
    start(process);
  } else if (process.users == 0) {
    process.bootstrap->resume();
    if (process.recorder) process.recorder->set_running(true);
    reopen_if_closed(process);
  }
  ++process.users;
  process.is_running = true;
}

void finish_sends_if_last(Process& process) {
  if (process.users > 1) return;
  stop_serving_windows(process);
  process.progress().wait_until([&] { return process.orphans.are_done(); });
}

void remove_user(Process& process) {
  // Another thread may have opened a session while MPI_Finalize was agreeing that there was none.
  if (--process.users > 0) return reopen_if_closed(process);
  if (process.checker) check::inspect_last_end(process);
  process.is_running = process.is_entry_plain = false;
  leave_other_jobs(process);
  if (process.recorder) process.recorder->set_running(false);
  process.bootstrap->finalize();
}

void admit_threads(Process& process) {
  // The main thread may be inside the library, and would not notice the lock.
  if (!process.lock.is_on() && process.thread_level <= MPI_THREAD_FUNNELED && !is_thread_main(process)) {
    fail(MPI_ERR_OTHER, "only the main thread may make this call, unless MPI_Init_thread asks for MPI_THREAD_MULTIPLE");
  }
  process.has_admitted_threads = true;
  process.lock.set_on(true);
}

Ref<Group> make_world_group(Process& process) {
  return make_ref<Group>(PeerId{process.self().job, 0}, 1, process.join().job().size);
}

Ref<Group> make_self_group(Process& process) { return make_ref<Group>(process.self(), 1, 1); }

int init_thread(Process& process, int* argc, char*** argv, int required) {
  if (process.was_initialized) fail(MPI_ERR_OTHER, "MPI was initialised before, and a process can do that only once");
  if (argc != nullptr && argv != nullptr && *argv != nullptr) process.main_arguments.assign(*argv, *argv + *argc);
  add_user(process);
  define_comm(process, MPI_COMM_WORLD, "MPI_COMM_WORLD", make_world_group(process), process.self().rank);
  define_comm(process, MPI_COMM_SELF, "MPI_COMM_SELF", make_self_group(process), 0);
  process.main_thread = std::this_thread::get_id();
  process.thread_level = required;
  process.was_initialized = true;
  // Sessions and tools make their own promises about threads.
  if (required == MPI_THREAD_MULTIPLE) process.has_admitted_threads = true;
  process.lock.set_on(process.users > 1 || process.has_admitted_threads);
  meet_parents(*process.comms.find(MPI_COMM_WORLD));
  return process.thread_level;
}

void finalize(Process& process) {
  Comm* const world = process.comms.find(MPI_COMM_WORLD);
  if (world == nullptr) fail_not_running(process);
  for (MPI_Comm comm : {MPI_COMM_SELF, MPI_COMM_WORLD}) delete_attributes(process, *process.comms.find(comm));
  if (process.checker) check::inspect_finalize(*world);
  finish_sends_if_last(process);
  // Until every rank is here, another may still need this one to answer or to take its packets.
  bool keeps_device = process.users > 1;
  run_tagged_collective(*world, farewell_tag, farewell, &keeps_device);
  if (!keeps_device) {
    process.device->close();
    process.is_device_closed = true;
  }
  for (MPI_Comm comm : {MPI_COMM_SELF, MPI_COMM_WORLD}) process.comms.undefine(comm);
  remove_user(process);
  process.was_finalized = true;
  process.lock.set_on(true);
}

void fail_not_running(const Process& process) {
  if (process.was_finalized) fail(MPI_ERR_OTHER, "it was called after MPI_Finalize");
  const bool had_sessions = process.device && !process.is_running;
  fail(MPI_ERR_OTHER, had_sessions ? "it was called after the last session ended" : "it was called before MPI_Init");
}

void prepare_entry(Process& process) {
  if (!process.is_running) fail_not_running(process);
  process.is_entry_plain = !process.is_attended && !process.is_watched;
  if (process.is_attended) process.device->catch_up();
  if (process.is_watched) enter_watched(process);
}

void set_attendant(Process& process, Attendant* attendant) {
  process.device->set_attendant(attendant);
  process.is_attended = attendant != nullptr;
  process.is_entry_plain = false;
}

void abort(Process& process, MPI_Comm /*comm*/, int code) {
  end_job(process, code, text("MPI_Abort was called with error code ", code, " at ", place_of_caller()));
}

}  // namespace weft
