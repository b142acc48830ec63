// Takes the place of glibc's start-up, which every executable enters through __libc_start_main.
#include <dlfcn.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cfenv>
#include <climits>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "platform/posix/crash.hpp"
#include "platform/posix/spawning.hpp"
#include "platform/program/instance.hpp"
#include "platform/program/posix/loaded.hpp"
#include "platform/round_up.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

using Main = int(int, char**, char**);
using Constructor = void(int, char**, char**);
using Destructor = void();

struct Program {
  Main* main;
  std::vector<std::string> arguments;
  std::vector<char*> environment;  // without the instance's number
  Loaded executable = Loaded::all().front();
};

const Program* program = nullptr;

struct CommandLine {
  std::vector<std::string> arguments = program->arguments;
  std::vector<char*> argument_list = null_terminated(arguments);
  std::string number = text(instance_plan().number_variable, '=', instance_number());
  std::vector<char*> environment;
};

// Not the tables of imports at its start: what one instance has had resolved there serves them all.
void add_writable_data(const Loaded& executable, std::vector<Variable>& variables) {
  const std::span<std::byte> constant = executable.memory_of(PT_GNU_RELRO);
  for (const Segment& segment : executable.segments()) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
    std::byte* start = executable.memory_of(segment).data();
    std::byte* const end = start + segment.p_memsz;
    if (start == constant.data()) start += constant.size();
    // The loader has the first three slots.
    if (!executable.calls().empty() &&
        executable.at(executable.calls().front().r_offset) <= start + 3 * sizeof(void*)) {
      const Relocation last = std::ranges::max(executable.calls(), {}, &Relocation::r_offset);
      start = std::max(start, executable.at(last.r_offset) + sizeof(void*));
    }
    if (start < end) variables.emplace_back(start, end);
  }
}

// The linker has moved some of these into the executable, depending on how that was compiled.
void add_library_variable(const char* name, std::vector<Variable>& variables) {
  void* const address = dlsym(RTLD_DEFAULT, name);
  Dl_info place{};
  void* symbol = nullptr;
  if (program->executable.segment_with(address) != nullptr || dladdr1(address, &place, &symbol, RTLD_DL_SYMENT) == 0) {
    return;
  }
  variables.emplace_back(static_cast<std::byte*>(address), static_cast<const Symbol*>(symbol)->st_size);
}

// The standard streams are made once. Each instance then has a copy, with its own format and state.
void add_cxx_library(std::vector<Variable>& variables) {
  void* const library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return;
  char keeper = 0;
  reinterpret_cast<void (*)(void*)>(dlsym(library, "_ZNSt8ios_base4InitC1Ev"))(&keeper);
  for (const char* stream : {"_ZSt3cin", "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"})
    add_library_variable(stream, variables);
  // This makes sure that the thread's variables, with the exceptions in flight, exist.
  reinterpret_cast<void* (*)()>(dlsym(library, "__cxa_get_globals"))();
  for (const Loaded& loaded : Loaded::all()) {
    if (loaded.file_name().starts_with("libstdc++.so")) variables.push_back(loaded.thread_memory());
  }
}

void on_crash(int signal) {
  if (instance_host().may_crash_alone()) instance_host().end_instance(status_for_signal(signal), signal_name(signal));
}

// Limits that suit one program are too tight for thousands.
void make_room() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  // Larger blocks take no memory until they are used; smaller ones are used again without a call to the system.
  mallopt(M_MMAP_THRESHOLD, std::clamp(INT_MAX / instance_plan().count, 128 << 10, 32 << 20));
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

// Each switch leads to another part of the heap, so with small pages most of the time goes on finding them. The heap
// is grown here in one step by a little more than the instances are sure to need, and only that part gets large pages:
// an array that a program never fills must stay cheap.
void use_large_pages() {
  constexpr std::int64_t bytes_each = 32 << 10;
  constexpr std::int64_t spare_bytes = 256 << 20;
  constexpr std::uintptr_t large_page = 2 << 20;
  const auto start = reinterpret_cast<std::uintptr_t>(sbrk(0));
  mallopt(M_TOP_PAD,
          static_cast<int>(std::min<std::int64_t>(spare_bytes + instance_plan().count * bytes_each, INT_MAX)));
  // A block too large for the heap as it is would get a mapping instead.
  mallopt(M_MMAP_MAX, 0);
  void* volatile block = std::malloc(mallinfo2().keepcost + 1);
  std::free(block);
  mallopt(M_MMAP_MAX, INT_MAX);
  const std::uintptr_t first = round_up(start, large_page);
  const auto end = reinterpret_cast<std::uintptr_t>(sbrk(0));
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
  mallopt(M_TOP_PAD, 16 << 20);
}

void start_main(Main* main, int count, char** arguments) {
  std::vector<char*> environment;
  const std::string number = instance_plan().number_variable + '=';
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with(number)) environment.push_back(*entry);
  }
  program = new Program{main, {arguments, arguments + count}, std::move(environment)};
  std::vector<Variable> variables{program->executable.thread_memory()};
  add_writable_data(program->executable, variables);
  for (const char* name : {"stdin", "stdout", "stderr", "environ", "optind", "optarg", "opterr", "optopt"}) {
    add_library_variable(name, variables);
  }
  add_cxx_library(variables);
  make_room();
  use_large_pages();
  catch_crashes(on_crash);
  run_instances(std::move(variables));
}

void run_destructors() {
  const Loaded& executable = program->executable;
  const std::span<Destructor*> destructors = executable.table<Destructor*>(DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
  for (std::size_t left = destructors.size(); left != 0; --left) destructors[left - 1]();
  if (Destructor* const last = executable.pointer<Destructor>(DT_FINI)) last();
}

}  // namespace

void intercept_start(const Module& executable) {
  redirect_all({&executable, 1}, std::array{Redirect("__libc_start_main", start_main)});
}

void start_instance() {
  std::fesetenv(FE_DFL_ENV);
  auto& line = own<CommandLine>();
  line.environment.reserve(program->environment.size() + 2);
  line.environment = program->environment;
  line.environment.insert(line.environment.end(), {line.number.data(), nullptr});
  environ = line.environment.data();
  own<ExitHandlers>().of_process.emplace_back(run_destructors);

  const Loaded& executable = program->executable;
  const auto count = static_cast<int>(line.arguments.size());
  char** const arguments = line.argument_list.data();
  if (Constructor* const first = executable.pointer<Constructor>(DT_INIT)) first(count, arguments, environ);
  for (Constructor* const next : executable.table<Constructor*>(DT_INIT_ARRAY, DT_INIT_ARRAYSZ)) {
    next(count, arguments, environ);
  }
  exit_instance(program->main(count, arguments, environ));
}

}  // namespace weft
