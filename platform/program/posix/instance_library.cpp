// Each instance's version of the functions of glibc that remember something, or use the standard streams.
#include <fcntl.h>
#include <getopt.h>
#include <sys/types.h>

#include <cstdint>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "platform/program/clock_calls.hpp"
#include "platform/program/instance.hpp"
#include "platform/program/posix/loaded.hpp"

namespace weft {
namespace {

using std::FILE;
using std::size_t;

// rand and random share it, and start as if seeded with 1.
struct Random {
  Random() { initstate_r(1, table.data(), table.size(), &state); }

  alignas(std::int32_t) std::array<char, 128> table{};
  random_data state{};
};

template <class Number>
Number next_random() {
  std::int32_t number = 0;
  random_r(&own<Random>().state, &number);
  return number;
}

void seed_random(unsigned seed) { srandom_r(seed, &own<Random>().state); }

template <FunctionName Reentrant, class Number, class... Seed>
Number next_48(Seed... seed) {
  Number number = 0;
  call_original<Reentrant, int>(seed..., &own<drand48_data>(), &number);
  return number;
}

// glibc keeps its place among the options out of reach. So when another instance has used getopt in between, this
// one's calls are made again in silence, on a copy of the arguments as they were.
class OptionParser {
 public:
  using Parse = int(int, char* const*, const char*, const option*, int*);

  int parse(Parse* function, int count, char* const* arguments, const char* letters, const option* words, int* index) {
    static const OptionParser* last_user = nullptr;
    if (std::exchange(last_user, this) != this) replay(letters, arguments);
    Call& call = calls_.emplace_back(Call{function, optind, {arguments, arguments + count}, letters});
    for (const option* word = words; word != nullptr && word->name != nullptr; ++word) {
      call.words.emplace_back(word->name, word->has_arg);
    }
    const int result = function(count, arguments, letters, words, index);
    // After the end, the place matters no more.
    if (result == -1) {
      calls_.clear();
      last_user = nullptr;
    }
    return result;
  }

 private:
  struct Call {
    Parse* function;
    int next;
    std::vector<char*> arguments;
    std::string letters;
    std::vector<std::pair<std::string, int>> words = {};
  };

  void replay(const char* letters, char* const* arguments) const {
    const int next = std::exchange(optind, 0);
    const int reports = std::exchange(opterr, 0);
    std::ignore = getopt(1, arguments, calls_.empty() ? letters : calls_.front().letters.c_str());
    for (Call call : calls_) {
      std::vector<option> words;
      words.reserve(call.words.size() + 1);
      for (const auto& [name, has_argument] : call.words) words.push_back({name.c_str(), has_argument, nullptr, 0});
      words.emplace_back();
      optind = call.next;
      call.function(static_cast<int>(call.arguments.size()), call.arguments.data(), call.letters.c_str(), words.data(),
                    nullptr);
    }
    optind = next;
    opterr = reports;
  }

  std::vector<Call> calls_;
};

template <FunctionName Name>
int parse_words(int count, char* const* arguments, const char* letters, const option* words, int* index) {
  return own<OptionParser>().parse(call_on_streams<Name, int, int, char* const*, const char*, const option*, int*>,
                                   count, arguments, letters, words, index);
}

template <FunctionName Name>
int parse_letters(int count, char* const* arguments, const char* letters) {
  const auto parse = [](int all, char* const* given, const char* known, const option* /*words*/, int* /*index*/) {
    return call_on_streams<Name, int>(all, given, known);
  };
  return own<OptionParser>().parse(parse, count, arguments, letters, nullptr, nullptr);
}

// What the C++ library makes for itself serves every instance, and must outlast them.
int at_exit(void (*handler)(void*), void* argument, void* owner) {
  static const Loaded executable = Loaded::all().front();
  if (owner == nullptr || executable.segment_with(owner) != nullptr) {
    own<ExitHandlers>().of_process.emplace_back([=] { handler(argument); });
  }
  return 0;
}

int at_thread_exit(void (*handler)(void*), void* argument, void* /*owner*/) {
  own<ExitHandlers>().of_thread.emplace_back([=] { handler(argument); });
  return 0;
}

template <FunctionName ListForm>
int scan_input(const char* format, ...) {
  std::va_list list;
  va_start(list, format);
  const int result = Formatter<ListForm, FILE*>::with_list(stdin, format, list);
  va_end(list);
  return result;
}

const char* own_path(const char* path) {
  const bool is_input = path != nullptr && is_listed("/dev/stdin /dev/fd/0 /proc/self/fd/0", path);
  return is_input && own_descriptor(0) != 0 ? "/dev/null" : path;
}

template <FunctionName Name, class Result, class... Rest>
Redirect opening_path() {
  return {Name.text, +[](const char* path, Rest... rest) {
            return opened_by(Name.text, call_original<Name, Result>(own_path(path), rest...));
          }};
}

// The original takes a variable number of arguments, which call_original cannot pass on every processor.
int open_in(int folder, const char* path, int flags, mode_t mode) {
  return opened_by("open", openat(folder, own_path(path), flags, mode));
}

int open_path(const char* path, int flags, mode_t mode) { return open_in(AT_FDCWD, path, flags, mode); }

int yield() {
  time_source.sleep({});
  return 0;
}

}  // namespace

FILE* open_empty_input() { return std::fopen("/dev/null", "re"); }

int descriptor_of(FILE* stream) { return fileno(stream); }

std::vector<Redirect> system_redirects() {
  return {
      {"__cxa_atexit", at_exit},
      {"__cxa_thread_atexit", at_thread_exit},
      {"__cxa_thread_atexit_impl", at_thread_exit},
      // The C++ streams stay in step with C's, as they would otherwise share one buffer among all instances.
      {"_ZNSt8ios_base15sync_with_stdioEb", +[](bool /*wanted*/) { return true; }},
      {"rand", next_random<int>},
      {"random", next_random<long>},
      {"srand", seed_random},
      {"srandom", seed_random},
      {"drand48", next_48<"drand48_r", double>},
      {"lrand48", next_48<"lrand48_r", long>},
      {"mrand48", next_48<"mrand48_r", long>},
      {"erand48", next_48<"erand48_r", double, unsigned short*>},
      {"nrand48", next_48<"nrand48_r", long, unsigned short*>},
      {"jrand48", next_48<"jrand48_r", long, unsigned short*>},
      {"srand48", +[](long seed) { srand48_r(seed, &own<drand48_data>()); }},
      {"getopt", parse_letters<"getopt">},
      {"getopt_long", parse_words<"getopt_long">},
      {"getopt_long_only", parse_words<"getopt_long_only">},
      {"__printf_chk", Formatter<"__vprintf_chk", int>::variadic},
      {"__fprintf_chk", Formatter<"__vfprintf_chk", FILE*, int>::variadic},
      {"scanf", scan_input<"vfscanf">},
      {"__isoc99_scanf", scan_input<"__isoc99_vfscanf">},
      {"__isoc23_scanf", scan_input<"__isoc23_vfscanf">},
      {"fscanf", Formatter<"vfscanf", FILE*>::variadic},
      {"__isoc99_fscanf", Formatter<"__isoc99_vfscanf", FILE*>::variadic},
      {"__isoc23_fscanf", Formatter<"__isoc23_vfscanf", FILE*>::variadic},
      {"__vprintf_chk", Formatter<"__vprintf_chk", int>::with_list},
      {"__vfprintf_chk", Formatter<"__vfprintf_chk", FILE*, int>::with_list},
      on_streams<"__fgets_chk", char*, char*, size_t, int, FILE*>(),
      on_streams<"__fread_chk", size_t, void*, size_t, size_t, size_t, FILE*>(),
      on_streams<"getline", ssize_t, char**, size_t*, FILE*>(),
      on_streams<"getdelim", ssize_t, char**, size_t*, int, FILE*>(),
      on_streams<"__getdelim", ssize_t, char**, size_t*, int, FILE*>(),
      on_streams<"fseeko", int, FILE*, off_t, int>(),
      on_streams<"fseeko64", int, FILE*, off_t, int>(),
      on_streams<"ftello", off_t, FILE*>(),
      on_streams<"ftello64", off_t, FILE*>(),
      on_streams<"setlinebuf", void, FILE*>(),
      on_streams<"__assert_fail", void, const char*, const char*, unsigned, const char*>(),
      on_descriptor<"read", ssize_t, void*, size_t>(),
      on_descriptor<"__read_chk", ssize_t, void*, size_t, size_t>(),
      on_descriptor<"write", ssize_t, const void*, size_t>(),
      on_descriptor<"writev", ssize_t, const void*, int>(),
      on_descriptor<"lseek", off_t, off_t, int>(),
      on_descriptor<"lseek64", off_t, off_t, int>(),
      on_descriptor<"isatty", int>(),
      {"sched_yield", yield},
      {"open", open_path},
      {"open64", open_path},
      {"openat", open_in},
      {"openat64", open_in},
      opening_path<"__open_2", int, int>(),
      opening_path<"__open64_2", int, int>(),
      opening_path<"fopen", FILE*, const char*>(),
      opening_path<"fopen64", FILE*, const char*>(),
      opening<"creat", int, const char*, mode_t>(),
      opening<"creat64", int, const char*, mode_t>(),
      opening<"mkstemp", int, char*>(),
      opening<"mkstemp64", int, char*>(),
      opening<"tmpfile64", FILE*>(),
      opening<"opendir", void*, const char*>(),
      closing_descriptor<"close">(),
  };
}

}  // namespace weft
