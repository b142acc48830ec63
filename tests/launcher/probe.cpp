// A rank for the launcher's tests. Its arguments are steps, done in order. A step written RANK@STEP is for that rank.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <map>
#include <thread>

#include "bootstrap/bootstrap.hpp"
#include "bootstrap/launcher_line.hpp"
#include "platform/console.hpp"
#include "platform/environment.hpp"
#include "platform/process.hpp"
#include "platform/processors.hpp"
#include "platform/text.hpp"
#include "platform/tool_main.hpp"

namespace weft {
namespace {

using Value = const std::string&;

std::unique_ptr<Bootstrap> bootstrap;
volatile std::sig_atomic_t interrupts = 0;

int rank() { return std::stoi(environment_variable("WEFT_RANK").value_or("0")); }
void say(Value line) { std::puts(line.c_str()); }
void pause_for(int milliseconds) { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); }

// Bypasses the C library's buffer.
void emit(std::string_view bytes, Stream stream = Stream::out) {
  if (const std::error_code error = write_all(stream, bytes)) throw std::system_error(error);
}

void say_at_once(Value line) {
  say(line);
  std::fflush(stdout);
}

void describe_job(Value) {
  const Job& job = bootstrap->job();
  constexpr const char* devices[] = {"shm", "tcp", "sim"};
  say(text("rank ", job.rank, " of ", job.size, " app ", job.app_number, ' ', devices[static_cast<int>(job.device)]));
}

// Each rank reads its neighbour's number, once through the launcher and once through the shared memory.
void ask_neighbour(Value) {
  const int next = (rank() + 1) % bootstrap->job().size;
  const Mapping memory = bootstrap->node_memory().map(0, SharedSpace::alignment);
  auto* numbers = reinterpret_cast<int*>(memory.get());
  numbers[rank()] = rank();
  bootstrap->put("number", text(rank()));
  const std::string told = bootstrap->get(next, "number");
  say(text(rank(), " sees ", told, " and ", numbers[next]));
  bootstrap->fence();
}

void show_secret(Value) {
  std::string line;
  for (const std::byte part : bootstrap->secret()) line += text(std::to_integer<int>(part), '.');
  say(line);
}

void count_processors(Value) {
  std::size_t count = 0;
  for (const Core& core : allowed_cores()) count += core.size();
  say(text(count));
}

// Lines of this rank's letter, each written in three pieces.
void write_lines(int count, std::size_t length) {
  const std::string piece(length / 3, static_cast<char>('a' + rank()));
  for (int line = 0; line < count; ++line) {
    for (int part = 0; part < 3; ++part) emit(piece);
    emit("\n");
  }
}

void read_line(Value) {
  char line[256];
  std::fputs(std::fgets(line, sizeof line, stdin) != nullptr ? line : "end of file\n", stdout);
}

void copy_input(Value) {
  std::string buffer(65536, '\0');
  while (const std::size_t bytes = std::fread(buffer.data(), 1, buffer.size(), stdin)) {
    emit({buffer.data(), bytes});
  }
}

void count_interrupt(int signal) {
  std::signal(signal, count_interrupt);
  interrupts = interrupts + 1;
}

void await_interrupt(Value) {
  while (interrupts == 0) pause_for(10);
  pause_for(200);
  say(text("interrupts: ", int{interrupts}));
}

// As a rank with another data format would.
void join_as(Value format) {
  const control::Ticket ticket = control::decode_ticket(environment_variable(control::ticket_variable).value_or(""));
  static LauncherLine line{ParentChannel(ticket.channel)};
  line.join(ticket, format);
}

// Stands in for ssh, with this machine for every host.
int run_agent() {
  const std::filesystem::path own = own_executable();
  return run_program({to_utf8((own.parent_path() / "mpiexec").replace_extension(own.extension())), "--agent"});
}

void crash(Value) {
  volatile int* volatile nowhere = reinterpret_cast<int*>(std::uintptr_t{16});
  std::signal(SIGSEGV, SIG_DFL);  // a sanitizer would turn it into an exit
  *nowhere = 1;
}

void do_step(Value name, Value value) {
  static const std::map<std::string, std::function<void(Value)>> steps{
      {"join", [](Value) { bootstrap = join_job(); }},
      {"join-as", join_as},
      {"fence", [](Value) { bootstrap->fence(); }},
      {"finalize", [](Value) { bootstrap->finalize(); }},
      {"abort", [](Value status) { bootstrap->abort(std::stoi(status), "out of cheese"); }},
      {"job", describe_job},
      {"neighbour", ask_neighbour},
      {"secret", show_secret},
      {"processors", count_processors},
      {"say", say},
      {"ready", [](Value) { say_at_once(text("ready ", process_id())); }},
      {"prompt", [](Value words) { std::fputs(words.c_str(), stdout); }},
      {"out", [](Value words) { emit(words); }},
      {"err", [](Value line) { emit(line + '\n', Stream::err); }},
      {"lines", [](Value count) { write_lines(std::stoi(count), 60); }},
      {"long-lines", [](Value length) { write_lines(4, std::stoul(length)); }},
      {"read", read_line},
      {"copy", copy_input},
      {"variable", [](Value variable) { say(environment_variable(variable).value_or("unset")); }},
      {"folder", [](Value) { say(to_utf8(std::filesystem::current_path().filename())); }},
      {"touch", [](Value file) { std::filesystem::create_directory(to_path(file)); }},
      {"run", [](Value words) { run_program(split(to_utf8(own_executable()) + ',' + words, ',')); }},
      {"catch", [](Value) { std::signal(SIGINT, count_interrupt); }},
      {"await-interrupt", await_interrupt},
      {"sleep", [](Value milliseconds) { pause_for(std::stoi(milliseconds)); }},
      {"hang", [](Value) { pause_for(600'000); }},
      {"crash", crash},
      {"exit", [](Value status) { std::exit(std::stoi(status)); }},
  };
  steps.at(name)(value);
}

}  // namespace

int tool_main(const std::vector<std::string>& arguments) try {
  if (arguments.at(0) == "ssh") return run_agent();
  if (arguments.at(0) == "echo") {
    for (const std::string& argument : arguments) emit(argument + '\0');
    return 0;
  }
  for (std::string step : arguments) {
    if (const std::size_t at = step.find('@'); at < step.find('=')) {
      if (std::stoi(step) != rank()) continue;
      step.erase(0, at + 1);
    }
    const std::size_t equals = std::min(step.find('='), step.size());
    do_step(step.substr(0, equals), step.substr(std::min(equals + 1, step.size())));
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "probe: %s\n", error.what());
  return EXIT_FAILURE;
}

}  // namespace weft
