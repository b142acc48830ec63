// Error handlers, and the calls that explain an error code.
#pragma once

#include <mpi.h>

#include <string_view>

#include "bootstrap/call.hpp"
#include "mpi/core/error.hpp"
#include "mpi/core/handles.hpp"

namespace weft {

struct Process;
class Session;
class Window;

class Errhandler : public Object {
 public:
  enum class Action { end_job, return_code, call_function };

  explicit Errhandler(Action its_action) : action(its_action) {}
  explicit Errhandler(MPI_Comm_errhandler_function* function) : action(Action::call_function), on_comm(function) {}
  explicit Errhandler(MPI_Session_errhandler_function* function)
      : action(Action::call_function), on_session(function) {}
  explicit Errhandler(MPI_Win_errhandler_function* function) : action(Action::call_function), on_window(function) {}

  bool fits(MPI_Comm /*kind*/) const { return action != Action::call_function || on_comm != nullptr; }
  bool fits(MPI_Session /*kind*/) const { return action != Action::call_function || on_session != nullptr; }
  bool fits(MPI_Win /*kind*/) const { return action != Action::call_function || on_window != nullptr; }

  const Action action;
  MPI_Comm_errhandler_function* const on_comm = nullptr;
  MPI_Session_errhandler_function* const on_session = nullptr;
  MPI_Win_errhandler_function* const on_window = nullptr;
};

void define_errhandlers(Process& process);

// Gives `error`, met in `call`, to the handler of `comm`; with no `comm`, to that of MPI_COMM_SELF.
// Returns the code for the program, if the handler returns.
int raise(Process& process, Call call, const Error& error, Comm* comm);
int raise(Process& process, Call call, const Error& error, Session& session);
int raise(Process& process, Call call, const Error& error, Window& window);
// For a call that failed to make the object that was to have `handler`.
int raise(Process& process, Call call, const Error& error, Errhandler& handler);

// The error for a `code` that a function of the program returned.
Error callback_error(Process& process, int code, std::string_view function);

// Shows which rank ends the job, and why.
[[noreturn]] void end_job(Process& process, int status, std::string_view reason);

int error_class(Process& process, int code);
int error_string(Process& process, int code, char* string);

int add_error_class(Process& process);
int add_error_code(Process& process, int error_class);
void add_error_string(Process& process, int code, std::string_view string);
void remove_error_class(Process& process, int error_class);
void remove_error_code(Process& process, int code);
void remove_error_string(Process& process, int code);

void errhandler_free(Process& process, Owned<Errhandler, MPI_Errhandler> errhandler);
void comm_call_errhandler(Comm& comm, int code);
void session_call_errhandler(Session& session, int code);
void win_call_errhandler(Window& window, int code);

template <class Function>
Ref<Errhandler> create_errhandler(Function* function) {
  return make_ref<Errhandler>(function);
}

template <class Owner>
Ref<Errhandler> get_errhandler(const Owner& owner) {
  return owner.errhandler;
}

template <class Owner>
void set_errhandler(Owner& owner, Errhandler& errhandler) {
  owner.errhandler = &errhandler;
}

}  // namespace weft
