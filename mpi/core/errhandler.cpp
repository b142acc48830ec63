#include "mpi/core/errhandler.hpp"

#include <cstdlib>
#include <string>

#include "mpi/core/c_string.hpp"
#include "mpi/core/names.hpp"
#include "mpi/core/process.hpp"
#include "mpi/rma/window.hpp"
#include "platform/places.hpp"

namespace weft {
namespace {

// `owner` is null for an error that has no object.
template <class T, class Handle>
void call_function(Process& process, void (*function)(Handle*, int*, ...), Registry<T, Handle>& registry, T* owner,
                   int code) {
  // A request can fail after the program has freed its communicator.
  const Ref<T> kept = owner;
  Handle handle = owner != nullptr ? registry.publish(*owner) : registry.null();
  {
    const Unlocked unlocked(process.lock);
    function(&handle, &code);
  }
  if (owner != nullptr) registry.retire(*owner);
}

struct Target {
  Ref<Errhandler> handler;
  Comm* comm = nullptr;
  Session* session = nullptr;
  Window* window = nullptr;
};

// The request of an access knows only its window's communicator.
Window* window_of(Process& process, const Target& target) {
  Window* found = target.window;
  process.windows.for_each([&](Window& window) { found = window.comm.get() == target.comm ? &window : found; });
  return found;
}

void invoke(Process& process, Call call, const Target& target, int code, std::string_view message) {
  const Errhandler& handler = *target.handler;
  if (handler.action == Errhandler::Action::end_job) {
    const int its_class = process.error_codes.class_of(code).value_or(MPI_ERR_UNKNOWN);
    const NamedValue* named = find_error_class(its_class);
    const std::string place = text(" at ", place_of(call.site));
    if (named == nullptr || its_class == MPI_SUCCESS) end_job(process, MPI_ERR_OTHER, text(printable(message), place));
    end_job(process, its_class, text(printable(message), " (", named->name, ')', place));
  }
  if (handler.on_comm != nullptr) call_function(process, handler.on_comm, process.comms, target.comm, code);
  if (handler.on_session != nullptr) call_function(process, handler.on_session, process.sessions, target.session, code);
  if (handler.on_window != nullptr) {
    call_function(process, handler.on_window, process.windows, window_of(process, target), code);
  }
}

int raise_at(Process& process, Call call, const Error& error, const Target& target) {
  const std::string message = text(call.name, ": ", error.cause);
  const int code = process.error_codes.record(error.error_class, message);
  invoke(process, call, target, code, message);
  return error.is_in_status ? process.error_codes.record(MPI_ERR_IN_STATUS, message) : code;
}

void call_errhandler(Process& process, const char* name, const Target& target, int code) {
  const Call call{name};
  const std::string meaning = process.error_codes.message_of(code).value_or("");
  invoke(process, call, target, code, text(call.name, ": ", meaning.empty() ? text("error code ", code) : meaning));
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

int raise(Process& process, Call call, const Error& error, Comm* comm) {
  if (error.comm) comm = error.comm.get();
  comm = or_world(process, comm != nullptr ? comm : process.comms.find(MPI_COMM_SELF));
  if (comm == nullptr) return raise(process, call, error, *process.errhandlers.find(MPI_ERRORS_ARE_FATAL));
  return raise_at(process, call, error, {.handler = comm->errhandler, .comm = comm});
}

int raise(Process& process, Call call, const Error& error, Session& session) {
  return raise_at(process, call, error, {.handler = session.errhandler, .session = &session});
}

int raise(Process& process, Call call, const Error& error, Window& window) {
  // A wrong key is no fault of the window's, and programs catch it as they do errors that have no object.
  if (error.error_class == MPI_ERR_KEYVAL &&
      window.errhandler->handle == process.errhandlers.bits(MPI_ERRORS_ARE_FATAL)) {
    return raise(process, call, error, nullptr);
  }
  return raise_at(process, call, error, {.handler = window.errhandler, .window = &window});
}

int raise(Process& process, Call call, const Error& error, Errhandler& handler) {
  return raise_at(process, call, error, {.handler = &handler});
}

Error callback_error(Process& process, int code, std::string_view function) {
  // A code that the program added goes back to it as it is.
  const std::optional<int> known = process.error_codes.class_of(code);
  const int its_class = known && code > MPI_ERR_LASTCODE ? code : known.value_or(MPI_ERR_OTHER);
  // MPI_ERR_INTERN would say that the library itself cannot go on.
  return {its_class == MPI_ERR_INTERN ? MPI_ERR_OTHER : its_class, text(function, " returned error code ", code)};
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

int add_error_class(Process& process) { return process.error_codes.add_class(); }
int add_error_code(Process& process, int error_class) { return process.error_codes.add_code(error_class); }
void add_error_string(Process& process, int code, std::string_view string) {
  process.error_codes.add_string(code, string);
}
void remove_error_class(Process& process, int error_class) { process.error_codes.remove_class(error_class); }
void remove_error_code(Process& process, int code) { process.error_codes.remove_code(code); }
void remove_error_string(Process& process, int code) { process.error_codes.remove_string(code); }

void errhandler_free(Process& process, Owned<Errhandler, MPI_Errhandler> errhandler) {
  errhandler.free(process.errhandlers);
}

void comm_call_errhandler(Comm& comm, int code) {
  call_errhandler(comm.process, "MPI_Comm_call_errhandler", {.handler = comm.errhandler, .comm = &comm}, code);
}

void session_call_errhandler(Session& session, int code) {
  call_errhandler(session.process, "MPI_Session_call_errhandler", {.handler = session.errhandler, .session = &session},
                  code);
}

void win_call_errhandler(Window& window, int code) {
  call_errhandler(window.process, "MPI_Win_call_errhandler", {.handler = window.errhandler, .window = &window}, code);
}

}  // namespace weft
