#include "mpi/core/lifecycle.hpp"

#include "devices/open.hpp"
#include "mpi/coll/collectives.hpp"
#include "mpi/coll/driver.hpp"

namespace weft {
namespace {

void define_comm(Process& process, MPI_Comm handle, const char* name, const Ref<Group>& group, int rank) {
  const Context context = Context::named(process.comms.bits(handle));
  // An object of its own under the predefined handle, so that it can be told from a handler that the program chose.
  const auto errhandler = make_ref<Errhandler>(Errhandler::Action::end_job);
  errhandler->handle = process.errhandlers.bits(MPI_ERRORS_ARE_FATAL);
  process.comms.define(handle, make_ref<Comm>(process, group, rank, context, errhandler)).name = name;
}

}  // namespace

int init_thread(Process& process, int* argc, char*** argv, int required) {
  if (process.was_initialized) fail(MPI_ERR_OTHER, "MPI was initialised before, and a process can do that only once");
  if (argc != nullptr && argv != nullptr && *argv != nullptr) process.main_arguments.assign(*argv, *argv + *argc);
  const Job& job = process.join().job();
  process.device = open_device(*process.bootstrap);
  Messenger& messenger = process.messenger_when_running.emplace(*process.device, process.pool, job);
  process.progress_when_running.emplace(*process.device, messenger, process.lock, job);
  define_comm(process, MPI_COMM_WORLD, "MPI_COMM_WORLD", make_ref<Group>(PeerId{job.id, 0}, 1, job.size), job.rank);
  define_comm(process, MPI_COMM_SELF, "MPI_COMM_SELF", make_ref<Group>(PeerId{job.id, job.rank}, 1, 1), 0);
  process.main_thread = std::this_thread::get_id();
  process.thread_level = required;
  process.is_running = true;
  process.was_initialized = true;
  process.lock.set_on(process.thread_level == MPI_THREAD_MULTIPLE);
  return process.thread_level;
}

void finalize(Process& process) {
  for (MPI_Comm comm : {MPI_COMM_SELF, MPI_COMM_WORLD}) delete_attributes(process, *process.comms.find(comm));
  process.progress().wait_until([&] { return process.orphans.are_done(); });
  // Until every rank is here, another may still need this one to answer or to take its packets.
  run_collective(*process.comms.find(MPI_COMM_WORLD), barrier);
  process.device->close();
  process.bootstrap->finalize();
  process.is_running = false;
  process.was_finalized = true;
}

void abort(Process& process, MPI_Comm /*comm*/, int code) {
  end_job(process, code, text("MPI_Abort was called with error code ", code));
}

}  // namespace weft
