// Each instance's version of the functions of msvcrt.dll that remember something, or use the standard streams.
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "platform/program/instance.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

using std::FILE;

// Microsoft's generator, whose state cannot be read back.
struct Random {
  std::uint32_t state = 1;
};

int next_random() {
  std::uint32_t& state = own<Random>().state;
  state = state * 214013 + 2531011;
  return static_cast<int>(state >> 16 & 0x7fff);
}

char* get_variable(const char* name) {
  struct Number {
    std::string digits = text(instance_number());
  };
  const bool is_number = _stricmp(name, instance_plan().number_variable.c_str()) == 0;
  return is_number ? own<Number>().digits.data() : call_original<"getenv", char*>(name);
}

using Handler = int (*)();

Handler at_exit(Handler handler) {
  own<ExitHandlers>().of_process.emplace_back(handler);
  return handler;
}

}  // namespace

FILE* open_empty_input() { return std::fopen("NUL", "r"); }

int descriptor_of(FILE* stream) { return _fileno(stream); }

std::vector<Redirect> system_redirects() {
  return {
      {"_onexit", at_exit},
      {"rand", next_random},
      {"srand", +[](unsigned seed) { own<Random>().state = seed; }},
      {"getenv", get_variable},
      on_streams<"_assert", void, const char*, const char*, unsigned>(),
      on_streams<"_wassert", void, const wchar_t*, const wchar_t*, unsigned>(),
      with_own_result<"_localtime64", const void*, std::tm>(),
      with_own_result<"_gmtime64", const void*, std::tm>(),
      with_own_result<"_ctime64", const void*, char, date_length>(),
      on_descriptor<"_read", int, void*, unsigned>(),
      on_descriptor<"_write", int, const void*, unsigned>(),
      on_descriptor<"_lseek", long, long, int>(),
      on_descriptor<"_lseeki64", std::int64_t, std::int64_t, int>(),
      on_descriptor<"_isatty", int>(),
      opening<"fopen", FILE*, const char*, const char*>(),
      opening<"_open", int, const char*, int, int>(),
      closing_descriptor<"_close">(),
  };
}

}  // namespace weft
