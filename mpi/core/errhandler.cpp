#include "mpi/core/errhandler.hpp"

#include <cstdlib>
#include <string>

#include "mpi/core/c_string.hpp"
#include "mpi/core/names.hpp"
#include "mpi/core/process.hpp"

namespace weft {
namespace {

void invoke(Process& process, Comm* comm, int code, std::string_view message) {
  const Ref<Errhandler> handler = comm != nullptr ? comm->errhandler : process.errhandlers.find(MPI_ERRORS_ARE_FATAL);
  if (handler->action == Errhandler::Action::end_job) {
    const int its_class = process.error_codes.class_of(code).value_or(MPI_ERR_UNKNOWN);
    const NamedValue* named = find_error_class(its_class);
    if (named == nullptr || its_class == MPI_SUCCESS) end_job(process, MPI_ERR_OTHER, message);
    end_job(process, its_class, text(message, " (", named->name, ')'));
  }
  if (handler->action == Errhandler::Action::call_function) {
    // A request can fail after the program has freed its communicator.
    const Ref<Comm> kept = comm;
    MPI_Comm handle = process.comms.publish(*comm);
    {
      const Unlocked unlocked(process.lock);
      handler->on_comm(&handle, &code);
    }
    process.comms.retire(*comm);
  }
}

// Before MPI 4.0 one handler on MPI_COMM_WORLD caught all errors, and programs still count on that. So it stands in
// wherever the program has chosen none.
Comm* or_world(Process& process, Comm* comm) {
  if (comm == nullptr) return nullptr;
  const Errhandler* fatal = process.errhandlers.find(MPI_ERRORS_ARE_FATAL);
  const bool is_chosen = comm->errhandler.get() == fatal || comm->errhandler->handle != fatal->handle;
  return is_chosen ? comm : process.comms.find(MPI_COMM_WORLD);
}

[[noreturn]] void fail_code(int code) { fail(MPI_ERR_ARG, "errorcode is ", code, ", which is not an MPI error code"); }

}  // namespace

void define_errhandlers(Process& process) {
  process.errhandlers.define(MPI_ERRORS_ARE_FATAL, make_ref<Errhandler>(Errhandler::Action::end_job));
  process.errhandlers.define(MPI_ERRORS_ABORT, make_ref<Errhandler>(Errhandler::Action::end_job));
  process.errhandlers.define(MPI_ERRORS_RETURN, make_ref<Errhandler>(Errhandler::Action::return_code));
}

int raise(Process& process, std::string_view call, const Error& error, Comm* comm) {
  const std::string message = text(call, ": ", error.cause);
  const int code = process.error_codes.record(error.error_class, message);
  if (error.comm) comm = error.comm.get();
  invoke(process, or_world(process, comm != nullptr ? comm : process.comms.find(MPI_COMM_SELF)), code, message);
  return code;
}

void fail_callback(Process& process, int code, std::string_view function) {
  const int its_class = process.error_codes.class_of(code).value_or(MPI_ERR_OTHER);
  // MPI_ERR_INTERN would say that the library itself cannot go on.
  fail(its_class == MPI_ERR_INTERN ? MPI_ERR_OTHER : its_class, function, " returned error code ", code);
}

void end_job(Process& process, int status, std::string_view reason) {
  Bootstrap& bootstrap = process.join();
  bootstrap.abort(status, text("rank ", bootstrap.job().rank, ": ", reason));
  std::abort();  // GCC does not carry [[noreturn]] through a virtual call
}

int error_class(Process& process, int code) {
  const std::optional<int> found = process.error_codes.class_of(code);
  if (!found) fail_code(code);
  return *found;
}

int error_string(Process& process, int code, char* string) {
  const std::optional<std::string> message = process.error_codes.message_of(code);
  if (!message) fail_code(code);
  return write_c_string(string, MPI_MAX_ERROR_STRING, *message);
}

void errhandler_free(Process& process, Owned<Errhandler, MPI_Errhandler> errhandler) {
  errhandler.free(process.errhandlers);
}

Ref<Errhandler> comm_create_errhandler(MPI_Comm_errhandler_function* function) {
  return make_ref<Errhandler>(function);
}

Ref<Errhandler> comm_get_errhandler(Comm& comm) { return comm.errhandler; }

void comm_set_errhandler(Comm& comm, Errhandler& errhandler) { comm.errhandler = &errhandler; }

void comm_call_errhandler(Comm& comm, int code) {
  const std::string meaning = comm.process.error_codes.message_of(code).value_or(text("error code ", code));
  invoke(comm.process, &comm, code, text("MPI_Comm_call_errhandler: ", meaning));
}

}  // namespace weft
