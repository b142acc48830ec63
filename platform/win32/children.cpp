#include "platform/children.hpp"

#include <asio/signal_set.hpp>
#include <asio/windows/object_handle.hpp>
#include <csignal>
#include <cstdio>
#include <cwchar>
#include <deque>
#include <map>
#include <random>

#include "platform/text.hpp"
#include "platform/win32/spawning.hpp"

namespace weft {
namespace {

constexpr DWORD pipe_bytes = 64 * 1024;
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

OwnedHandle open_inheritable(const std::wstring& name, DWORD access) {
  SECURITY_ATTRIBUTES attributes = inheritable();
  HANDLE handle =
      CreateFileW(name.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE, &attributes, OPEN_EXISTING, 0, nullptr);
  if (handle == INVALID_HANDLE_VALUE) throw_system_error("cannot open a child's stream");
  return OwnedHandle(handle);
}

OwnedHandle input_for(const Command& command) {
  HANDLE ours = GetStdHandle(STD_INPUT_HANDLE);
  if (!command.reads_input || ours == nullptr || ours == INVALID_HANDLE_VALUE) {
    return open_inheritable(L"NUL", GENERIC_READ);
  }
  HANDLE copy = nullptr;
  if (!DuplicateHandle(GetCurrentProcess(), ours, GetCurrentProcess(), &copy, 0, TRUE, DUPLICATE_SAME_ACCESS)) {
    throw_system_error("cannot share standard input");
  }
  return OwnedHandle(copy);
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

// Limits what a child inherits, and has it born into the job, so that no moment leaves it outside.
class Attributes {
 public:
  Attributes(std::span<HANDLE> inherited, HANDLE& job) {
    SIZE_T bytes = 0;
    InitializeProcThreadAttributeList(nullptr, 2, 0, &bytes);
    storage_.resize(bytes);
    if (!InitializeProcThreadAttributeList(get(), 2, 0, &bytes) ||
        !UpdateProcThreadAttribute(get(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, static_cast<void*>(inherited.data()),
                                   inherited.size_bytes(), nullptr, nullptr) ||
        !UpdateProcThreadAttribute(get(), 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, static_cast<void*>(&job), sizeof job,
                                   nullptr, nullptr)) {
      throw_system_error("cannot prepare a process");
    }
  }
  Attributes(const Attributes&) = delete;
  Attributes& operator=(const Attributes&) = delete;
  ~Attributes() { DeleteProcThreadAttributeList(get()); }

  LPPROC_THREAD_ATTRIBUTE_LIST get() { return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage_.data()); }

 private:
  std::vector<std::byte> storage_;
};

}  // namespace

class Children::State {
 public:
  State(asio::io_context& io, OnEnding on_ending, OnInterrupt on_interrupt)
      : io_(io),
        signals_(io, SIGINT, SIGBREAK),
        on_ending_(std::move(on_ending)),
        on_interrupt_(std::move(on_interrupt)) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    if (!job_ || !SetInformationJobObject(job_.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits)) {
      throw_system_error("cannot create a Job Object");
    }
    // Children inherit this. A dialog about a crash or a missing DLL would keep the job waiting.
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    await_interrupt();
  }

  Child start(Command command, const Introduce& introduce) {
    Child child{Pipe(io_), Pipe(io_), std::nullopt};
    const OwnedHandle input = input_for(command);
    const OwnedHandle channel = connect(child.channel);
    const OwnedHandle out = connect(child.out);
    const OwnedHandle err = command.separate_errors ? connect(child.err.emplace(io_)) : nullptr;
    std::vector<HANDLE> inherited{input.get(), channel.get(), out.get()};
    if (err) inherited.push_back(err.get());
    HANDLE job = job_.get();
    Attributes attributes(inherited, job);

    STARTUPINFOEXW startup{};
    startup.StartupInfo.cb = sizeof startup;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = input.get();
    startup.StartupInfo.hStdOutput = out.get();
    startup.StartupInfo.hStdError = (err ? err : out).get();
    startup.lpAttributeList = attributes.get();
    command.variables.push_back(
        introduce(text(reinterpret_cast<std::intptr_t>(channel.get()), ':', GetCurrentProcessId())));
    std::wstring environment = environment_with(command.variables);
    std::wstring line = command_line(command.arguments);
    const std::wstring executable = widen(command.executable);
    const std::wstring directory = widen(command.directory);
    const std::string failure = text("cannot run '", command.arguments[0], "'");
    PROCESS_INFORMATION started{};
    if (!CreateProcessW(executable.c_str(), line.data(), nullptr, nullptr, TRUE,
                        CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                        environment.data(), directory.empty() ? nullptr : directory.c_str(), &startup.StartupInfo,
                        &started)) {
      throw_system_error(failure);
    }
    const OwnedHandle thread(started.hThread);
    DWORD_PTR mask = 0;
    for (const int processor : command.processors) mask |= DWORD_PTR{1} << processor;
    if (mask != 0) SetProcessAffinityMask(started.hProcess, mask);
    ResumeThread(thread.get());
    await_ending(started.hProcess);
    return child;
  }

  void kill_all() { TerminateJobObject(job_.get(), EXIT_FAILURE); }

 private:
  // Opens `ours` and returns the child's end. Only a named pipe can be overlapped. Its one instance is taken at once,
  // and if another process took it first, our own attempt fails.
  OwnedHandle connect(Pipe& ours) {
    const std::wstring name = widen(text(R"(\\.\pipe\weft-)", GetCurrentProcessId(), '-', random_(), '-', random_()));
    HANDLE server =
        CreateNamedPipeW(name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                         PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, pipe_bytes, pipe_bytes, 0, nullptr);
    if (server == INVALID_HANDLE_VALUE) throw_system_error("cannot create a pipe");
    ours.assign(server);
    return open_inheritable(name, GENERIC_READ | GENERIC_WRITE);
  }

  void await_ending(HANDLE process) {
    const auto number = static_cast<int>(processes_.size());
    processes_.emplace_back(io_, process).async_wait([this, number, process](std::error_code error) {
      if (error) return;
      DWORD code = EXIT_FAILURE;
      GetExitCodeProcess(process, &code);
      // A child can die of Ctrl-C before our own notice of it arrives.
      if (code == ended_by_ctrl_c) on_interrupt_(ending_for(code));
      on_ending_(number, ending_for(code));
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
  OnEnding on_ending_;
  OnInterrupt on_interrupt_;
  OwnedHandle job_{CreateJobObjectW(nullptr, nullptr)};
  std::deque<asio::windows::object_handle> processes_;
  std::random_device random_;
};

Children::Children(asio::io_context& io, int /*count*/, OnEnding on_ending, OnInterrupt on_interrupt)
    : state_(std::make_unique<State>(io, std::move(on_ending), std::move(on_interrupt))) {}

Children::~Children() = default;

Child Children::start(Command command, const Introduce& introduce) {
  return state_->start(std::move(command), introduce);
}

void Children::kill_all() { state_->kill_all(); }

std::size_t read_available(Pipe& pipe, std::span<char> buffer) {
  DWORD available = 0;
  if (!PeekNamedPipe(pipe.native_handle(), nullptr, 0, nullptr, &available, nullptr) || available == 0) return 0;
  std::error_code error;
  return pipe.read_some(asio::buffer(buffer.data(), buffer.size()), error);
}

}  // namespace weft
