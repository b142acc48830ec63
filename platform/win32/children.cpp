#include "platform/children.hpp"

#include <asio/signal_set.hpp>
#include <asio/windows/object_handle.hpp>
#include <csignal>
#include <cstdio>
#include <cwchar>
#include <deque>
#include <map>

#include "platform/text.hpp"
#include "platform/win32/inheritance.hpp"

namespace weft {
namespace {

constexpr DWORD ended_by_ctrl_c = 0xC000013A;

constexpr std::pair<DWORD, const char*> exception_names[] = {
    {0x80000003, "breakpoint"},
    {0xC0000005, "access violation"},
    {0xC000001D, "illegal instruction"},
    {0xC000007B, "a DLL is for another architecture"},
    {0xC0000094, "integer division by zero"},
    {0xC00000FD, "stack overflow"},
    {0xC0000135, "a DLL was not found"},
    {0xC0000139, "a function was not found in a DLL"},
    {0xC0000374, "heap corruption"},
    {0xC0000409, "abort or stack buffer overrun"},
    {0xE06D7363, "uncaught C++ exception"},
};

Ending ending_for(DWORD code) {
  const auto status = static_cast<int>(code);
  if (code == ended_by_ctrl_c) return {status, "Ctrl-C"};
  char exception[32];
  std::snprintf(exception, sizeof exception, "exception 0x%08lX", code);
  for (const auto& [known, name] : exception_names) {
    if (code == known) return {status, text(exception, " (", name, ")")};
  }
  const bool is_system_error = code >> 28 == 0xC;
  return {status, is_system_error ? exception : ""};
}

struct IgnoringCase {
  bool operator()(const std::wstring& left, const std::wstring& right) const {
    return CompareStringOrdinal(left.c_str(), -1, right.c_str(), -1, TRUE) == CSTR_LESS_THAN;
  }
};

// Sorted by name, as CreateProcess requires.
std::wstring environment_with(const Variables& variables) {
  std::map<std::wstring, std::wstring, IgnoringCase> values;
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> ours(GetEnvironmentStringsW(),
                                                                          FreeEnvironmentStringsW);
  for (const wchar_t* entry = ours.get(); *entry != L'\0'; entry += std::wcslen(entry) + 1) {
    // The name of a drive's current folder starts with '='.
    if (const wchar_t* equals = std::wcschr(entry + 1, L'=')) values[{entry, equals}] = equals + 1;
  }
  for (const auto& [name, value] : variables) values[widen(name)] = widen(value);
  std::wstring block;
  for (const auto& [name, value] : values) block.append(name).append(1, L'=').append(value).append(1, L'\0');
  return block;
}

OwnedHandle make_job() {
  OwnedHandle job(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  if (!job || !SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits)) {
    throw_system_error("cannot create a Job Object");
  }
  return job;
}

}  // namespace

class Children::State {
 public:
  State(asio::io_context& io, OnInterrupt on_interrupt)
      : io_(io), signals_(io, SIGINT, SIGBREAK), on_interrupt_(std::move(on_interrupt)) {
    // Children inherit this. A dialog about a crash or a missing DLL would keep the job waiting.
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    await_interrupt();
  }

  Child start(Command command, const Introduce& introduce, OnEnding on_ending) {
    Child child{static_cast<int>(processes_.size()), Pipe(io_), Pipe(io_)};
    const OwnedHandle input = command.input == Input::shared  ? share_stream(STD_INPUT_HANDLE)
                              : command.input == Input::piped ? connect(child.in.emplace(io_))
                                                              : open_inheritable(L"NUL");
    const OwnedHandle channel = connect(child.channel);
    const OwnedHandle out = connect(child.out);
    const OwnedHandle err = command.separate_errors ? connect(child.err.emplace(io_)) : nullptr;
    std::vector<HANDLE> inherited{input.get(), channel.get(), out.get()};
    if (err) inherited.push_back(err.get());
    Attributes attributes(inherited, (command.is_helper ? helpers_job_ : job_).get());

    STARTUPINFOEXW startup = startup_with(input.get(), out.get(), (err ? err : out).get(), attributes);
    const std::string token = text(reinterpret_cast<std::intptr_t>(channel.get()), ':', GetCurrentProcessId());
    if (introduce) command.variables.push_back(introduce(token));
    std::wstring environment = environment_with(command.variables);
    std::wstring line = command_line(command.arguments);
    const std::wstring executable = widen(command.executable);
    const std::wstring directory = widen(command.directory);
    const std::string failure = text("cannot run '", command.arguments[0], "'");
    PROCESS_INFORMATION started{};
    // A group of its own gets no Ctrl-C.
    const DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT |
                        (command.is_helper ? CREATE_NEW_PROCESS_GROUP : 0);
    // Wine fails to start one process in some thousands with this error, before any of the program has run.
    for (int attempts_left = 3;
         !CreateProcessW(executable.c_str(), line.data(), nullptr, nullptr, TRUE, flags, environment.data(),
                         directory.empty() ? nullptr : directory.c_str(), &startup.StartupInfo, &started);) {
      if (GetLastError() != ERROR_INTERNAL_ERROR || --attempts_left == 0) throw_system_error(failure);
    }
    const OwnedHandle thread(started.hThread);
    DWORD_PTR mask = 0;
    for (const int processor : command.processors) mask |= DWORD_PTR{1} << processor;
    if (mask != 0) SetProcessAffinityMask(started.hProcess, mask);
    ResumeThread(thread.get());
    await_ending(started.hProcess, std::move(on_ending));
    return child;
  }

  void kill_all() { TerminateJobObject(job_.get(), EXIT_FAILURE); }

  void dismiss(int child) {
    if (processes_[child].is_open()) TerminateProcess(processes_[child].native_handle(), EXIT_FAILURE);
  }

 private:
  // Opens `ours` and returns the child's end.
  static OwnedHandle connect(Pipe& ours) {
    PipePair pair = make_pipe_pair();
    ours.assign(pair.overlapped.release());
    return std::move(pair.blocking);
  }

  void await_ending(HANDLE process, OnEnding on_ending) {
    const auto number = static_cast<int>(processes_.size());
    processes_.emplace_back(io_, process)
        .async_wait([this, number, process, on_ending = std::move(on_ending)](std::error_code error) {
          if (error) return;
          DWORD code = EXIT_FAILURE;
          GetExitCodeProcess(process, &code);
          processes_[number].close();
          // A child can die of Ctrl-C before our own notice of it arrives.
          if (code == ended_by_ctrl_c) on_interrupt_(ending_for(code));
          on_ending(ending_for(code));
        });
  }

  // The console sends Ctrl-C to every process attached to it, the children included.
  void await_interrupt() {
    signals_.async_wait([this](std::error_code error, int /*signal*/) {
      if (error) return;
      on_interrupt_(ending_for(ended_by_ctrl_c));
      await_interrupt();
    });
  }

  asio::io_context& io_;
  asio::signal_set signals_;
  OnInterrupt on_interrupt_;
  OwnedHandle job_ = make_job();
  OwnedHandle helpers_job_ = make_job();
  std::deque<asio::windows::object_handle> processes_;
};

Children::Children(asio::io_context& io, int /*count*/, OnInterrupt on_interrupt)
    : state_(std::make_unique<State>(io, std::move(on_interrupt))) {}

Children::~Children() = default;

Child Children::start(Command command, const Introduce& introduce, OnEnding on_ending) {
  return state_->start(std::move(command), introduce, std::move(on_ending));
}

// Ctrl-C could only be sent to a whole console, with ssh's server on it.
void Children::pass_on_interrupt(int /*status*/) {}

void Children::kill_all() { state_->kill_all(); }

void Children::dismiss(int child) { state_->dismiss(child); }

Pipe take_standard_input(asio::io_context& io) { return {io, GetStdHandle(STD_INPUT_HANDLE)}; }

std::size_t read_available(Pipe& pipe, std::span<char> buffer) {
  DWORD available = 0;
  if (!PeekNamedPipe(pipe.native_handle(), nullptr, 0, nullptr, &available, nullptr) || available == 0) return 0;
  std::error_code error;
  return pipe.read_some(asio::buffer(buffer.data(), buffer.size()), error);
}

}  // namespace weft
