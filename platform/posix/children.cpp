#include "platform/children.hpp"

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <termios.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <stdexcept>
#include <unordered_map>

#include "platform/posix/descriptor.hpp"
#include "platform/posix/spawning.hpp"

namespace weft {
namespace {

constexpr rlim_t descriptors_per_child = 4;
constexpr rlim_t spare_descriptors = 32;
constexpr int interrupts[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

Ending ending_by(int signal) { return {status_for_signal(signal), signal_name(signal)}; }

// Without output processing, so that bytes pass unchanged. Empty if the system has no terminal left.
std::optional<PipeEnds> make_terminal() {
  Descriptor master(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!master || unlockpt(master.get()) != 0) return std::nullopt;
  Descriptor slave(open(ptsname(master.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  termios modes{};
  if (!slave || tcgetattr(slave.get(), &modes) != 0) return std::nullopt;
  modes.c_oflag &= ~OPOST;
  tcsetattr(slave.get(), TCSANOW, &modes);
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) ioctl(slave.get(), TIOCSWINSZ, &size);
  return PipeEnds{std::move(master), std::move(slave)};
}

std::vector<std::string> environment_with(const Variables& variables) {
  std::map<std::string_view, std::string_view> added;
  for (const auto& [name, value] : variables) added[name] = value;
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!added.contains({*entry, std::strcspn(*entry, "=")})) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(text(name, '=', value));
  return entries;
}

// What we changed about ourselves, and give back to each child.
struct Inheritance {
  sigset_t signal_mask;
  rlimit descriptor_limit;
};

struct Exec {
  const Command& command;
  const Inheritance& inheritance;
  char* const* arguments;
  char* const* environment;
  int input, out, err, channel, lifeline;
  bool own_group;
  pid_t parent = getpid();
  int failure = 0;
};

// Runs in the child, in our memory while we are suspended, so it makes system calls only.
int become_program(Exec& exec) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != exec.parent) return EXIT_FAILURE;
  if (exec.own_group) setpgid(0, 0);
  if (exec.command.is_helper && !exec.own_group) {
    for (const int signal : interrupts) std::signal(signal, SIG_IGN);
  }
  // The parent-death signal reaches only this process. The lifeline reaches its group, or whoever takes it over.
  fcntl(exec.lifeline, F_SETOWN, exec.own_group ? -getpid() : getpid());
  fcntl(exec.lifeline, F_SETSIG, SIGKILL);
  fcntl(exec.lifeline, F_SETFL, O_ASYNC);
  fcntl(exec.lifeline, F_SETFD, 0);
  fcntl(exec.channel, F_SETFD, 0);
  dup2(exec.input, STDIN_FILENO);
  dup2(exec.out, STDOUT_FILENO);
  dup2(exec.err, STDERR_FILENO);
  if (!exec.command.processors.empty()) {
    cpu_set_t processors;
    CPU_ZERO(&processors);
    for (const int processor : exec.command.processors) CPU_SET(processor, &processors);
    sched_setaffinity(0, sizeof processors, &processors);
  }
  setrlimit(RLIMIT_NOFILE, &exec.inheritance.descriptor_limit);
  sigprocmask(SIG_SETMASK, &exec.inheritance.signal_mask, nullptr);
  if (exec.command.directory.empty() || chdir(exec.command.directory.c_str()) == 0) {
    execve(exec.command.executable.c_str(), exec.arguments, exec.environment);
  }
  exec.failure = errno;
  return EXIT_FAILURE;
}

// posix_spawn works the same way, but cannot tie the child's life to ours.
pid_t spawn(Exec& exec) {
  const pid_t process = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (process == 0) _exit(become_program(exec));
  if (process < 0) exec.failure = errno;
  if (exec.failure == 0) return process;
  // The file was found, so what is missing is the interpreter or loader that it names.
  const char* hint = exec.failure == ENOENT ? "the interpreter of " : "";
  throw_system_error(text("cannot run ", hint, "'", exec.command.arguments[0], "'"), exec.failure);
}

}  // namespace

class Children::State {
 public:
  State(asio::io_context& io, int count, OnInterrupt on_interrupt)
      : io_(io), signals_(io), on_interrupt_(std::move(on_interrupt)) {
    make_room_for(count);
    take_over_signals();
    await_signal();
  }

  Child start(Command command, const Introduce& introduce, OnEnding on_ending) {
    auto [our_channel, their_channel] = make_socket_pair();
    Pipe channel(io_, our_channel.release());
    std::optional<PipeEnds> terminal = command.wants_terminal ? make_terminal() : std::nullopt;
    PipeEnds out = terminal ? std::move(*terminal) : make_pipe();
    PipeEnds err = command.separate_errors ? make_pipe() : PipeEnds{};
    PipeEnds in = command.input == Input::piped ? make_pipe() : PipeEnds{};
    PipeEnds lifeline = make_pipe();

    const std::string token = text(token_for(their_channel.get()), ',', token_for(lifeline.read.get()));
    if (introduce) command.variables.push_back(introduce(token));
    const std::vector<std::string> environment = environment_with(command.variables);
    const std::vector<char*> argument_pointers = null_terminated(command.arguments);
    const std::vector<char*> environment_pointers = null_terminated(environment);
    Exec exec{.command = command,
              .inheritance = inheritance_,
              .arguments = argument_pointers.data(),
              .environment = environment_pointers.data(),
              .input = command.input == Input::shared ? STDIN_FILENO : (in.read ? in.read : no_input_).get(),
              .out = out.write.get(),
              .err = (err.write ? err : out).write.get(),
              .channel = their_channel.get(),
              .lifeline = lifeline.read.get(),
              .own_group = own_groups_};
    const pid_t process = spawn(exec);
    const auto number = static_cast<int>(started_.size());
    running_[process] = number;
    started_.push_back({std::move(lifeline.write), command.is_helper, std::move(on_ending)});

    Child child{number, std::move(channel), Pipe(io_, out.read.release())};
    if (in.write) child.in.emplace(io_, in.write.release());
    if (err.read) child.err.emplace(io_, err.read.release());
    return child;
  }

  void kill_all() {
    signal_all(SIGKILL);
    for (Started& child : started_) {
      if (!child.is_helper) child.lifeline = Descriptor();
    }
  }

  // These four have the same numbers on every processor.
  void pass_on_interrupt(int status) {
    const auto gives_it = [status](int signal) { return status_for_signal(signal) == status; };
    const auto* const found = std::ranges::find_if(interrupts, gives_it);
    signal_all(found != std::end(interrupts) ? *found : SIGINT);
  }

  void dismiss(int child) {
    for (const auto& [process, number] : running_) {
      if (number == child) kill(process, SIGKILL);
    }
    started_[child].lifeline = Descriptor();
  }

 private:
  struct Started {
    Descriptor lifeline;
    bool is_helper;
    OnEnding on_ending;
  };

  void make_room_for(int count) {
    getrlimit(RLIMIT_NOFILE, &inheritance_.descriptor_limit);
    const rlim_t most = inheritance_.descriptor_limit.rlim_max;
    const rlim_t needed = descriptors_per_child * count + spare_descriptors;
    if (needed > most) {
      throw std::runtime_error(
          text(count, " ranks need ", needed, " open files, but the hard limit is ", most, " (see ulimit -Hn)"));
    }
    const rlimit raised{.rlim_cur = most, .rlim_max = most};
    setrlimit(RLIMIT_NOFILE, &raised);
    // Grow the table now: once there is a second thread, each doubling stalls for milliseconds.
    const Descriptor highest(fcntl(no_input_.get(), F_DUPFD_CLOEXEC, static_cast<int>(needed - 1)));
  }

  void take_over_signals() {
    std::signal(SIGCHLD, SIG_DFL);
    sigset_t watched;
    sigemptyset(&watched);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2}) {
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&watched, signal);  // as under nohup
    }
    sigset_t blocked = watched;
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, &inheritance_.signal_mask);
    const int descriptor = signalfd(-1, &watched, SFD_CLOEXEC);
    if (descriptor < 0) throw_system_error("cannot watch signals");
    signals_.assign(descriptor);
  }

  void await_signal() {
    signals_.async_read_some(asio::buffer(&signal_, sizeof signal_), [this](std::error_code error, std::size_t) {
      if (error) return;
      const auto signal = static_cast<int>(signal_.ssi_signo);
      if (signal == SIGCHLD) {
        reap();
      } else {
        // The terminal sends its keys to the whole group, but a hang-up only to the session's leader.
        if (signal_.ssi_code != SI_KERNEL || signal == SIGHUP) signal_all(signal);
        if (signal != SIGUSR1 && signal != SIGUSR2) on_interrupt_(ending_by(signal));
      }
      await_signal();
    });
  }

  void reap() {
    int status = 0;
    for (pid_t process = 0; (process = waitpid(-1, &status, WNOHANG)) > 0;) {
      const auto child = running_.extract(process);
      if (!child) continue;
      const OnEnding on_ending = std::move(started_[child.mapped()].on_ending);
      on_ending(WIFSIGNALED(status) ? ending_by(WTERMSIG(status)) : Ending{WEXITSTATUS(status), ""});
    }
  }

  void signal_all(int signal) {
    for (const auto& [process, number] : running_) {
      if (!started_[number].is_helper) kill(own_groups_ ? -process : process, signal);
    }
  }

  asio::io_context& io_;
  Pipe signals_;
  signalfd_siginfo signal_{};
  OnInterrupt on_interrupt_;
  Inheritance inheritance_{};
  Descriptor no_input_{open("/dev/null", O_RDONLY | O_CLOEXEC)};
  // On a terminal the children stay in our group, to read it and to obey Ctrl-C and Ctrl-Z as any program does.
  // Elsewhere each leads a group, so that a signal sent to ours reaches it once, and reaches what it has started.
  bool own_groups_ = !Descriptor(open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::unordered_map<pid_t, int> running_;
  std::vector<Started> started_;
};

Children::Children(asio::io_context& io, int count, OnInterrupt on_interrupt)
    : state_(std::make_unique<State>(io, count, std::move(on_interrupt))) {}

Children::~Children() = default;

Child Children::start(Command command, const Introduce& introduce, OnEnding on_ending) {
  return state_->start(std::move(command), introduce, std::move(on_ending));
}

void Children::pass_on_interrupt(int status) { state_->pass_on_interrupt(status); }

void Children::kill_all() { state_->kill_all(); }

void Children::dismiss(int child) { state_->dismiss(child); }

Pipe take_standard_input(asio::io_context& io) { return {io, STDIN_FILENO}; }

std::size_t read_available(Pipe& pipe, std::span<char> buffer) {
  std::error_code error;
  pipe.non_blocking(true);
  return pipe.read_some(asio::buffer(buffer.data(), buffer.size()), error);
}

}  // namespace weft
