// Each instance's version of the standard C functions that remember something, or use the standard streams.
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "platform/process.hpp"
#include "platform/program/instance.hpp"
#include "platform/text.hpp"

namespace weft {
namespace {

using std::FILE;
using std::size_t;

// A process would give a closed descriptor's number to the next file that it opens.
enum class Standing : std::uint8_t { open, closed, reused };

// Both go by descriptor. A program may assign to the variables stdin, stdout and stderr.
constexpr int standard_count = 3;
std::array<FILE*, standard_count> standard_streams{};
std::array<Standing, standard_count> standings{};
FILE* empty_input = nullptr;
FILE* closed_stream = nullptr;  // has nothing to read, and cannot be written

// Is standard_count for any other stream.
int standard_number(FILE* stream) {
  return static_cast<int>(std::ranges::find(standard_streams, stream) - standard_streams.begin());
}

bool is_closed_descriptor(int descriptor) {
  if (descriptor < 0 || descriptor >= standard_count) return false;
  if (standings[descriptor] == Standing::reused) instance_host().refuse("open or fopen to replace a standard stream");
  return standings[descriptor] == Standing::closed;
}

int close_stream(FILE* stream) {
  const int number = standard_number(stream);
  return number != standard_count ? close_standard_descriptor(number) : call_on_streams<"fclose", int>(stream);
}

template <FunctionName Name, class Argument>
int put_out(Argument argument) {
  return is_closed(stdout) ? EOF : call_on_streams<Name, int>(argument);
}

void print_error(const char* prefix) {
  if (!is_closed(stderr)) call_on_streams<"perror", void>(prefix);
}

// The program's own buffer may be a variable, and so out of place when another instance flushes the stream.
int set_buffering(FILE* stream, char* /*buffer*/, int mode, size_t size) {
  return call_on_streams<"setvbuf", int, FILE*, char*>(stream, nullptr, mode, size);
}

void set_buffer(FILE* stream, char* buffer) {
  set_buffering(stream, buffer, buffer != nullptr ? _IOFBF : _IONBF, BUFSIZ);
}

char* next_token(char* text, const char* separators) {
  struct Rest {
    char* text = nullptr;
  };
  char*& rest = own<Rest>().text;
  char* token = text != nullptr ? text : rest;
  if (token == nullptr) return nullptr;
  token += std::strspn(token, separators);
  rest = token + std::strcspn(token, separators);
  if (rest == token) return nullptr;
  if (*rest != '\0') *rest++ = '\0';
  return token;
}

void exit_at_once(int status) { instance_host().end_instance(status & conventions.status_mask, ""); }

// A handler may add another, or exit.
void run_handlers(std::vector<std::function<void()>>& handlers) {
  while (!handlers.empty()) {
    const std::function<void()> last = std::move(handlers.back());
    handlers.pop_back();
    last();
  }
}

}  // namespace

void exit_instance(int status) {
  run_handlers(own<ExitHandlers>().of_thread);
  run_handlers(own<ExitHandlers>().of_process);
  std::fflush(nullptr);
  exit_at_once(status);
}

Variable note_standard_streams() {
  standard_streams = {stdin, stdout, stderr};
  empty_input = open_empty_input();
  closed_stream = open_empty_input();
  return bytes_of(standings);
}

void flush_standard_streams() {
  std::fflush(standard_streams[1]);
  std::fflush(standard_streams[2]);
}

void use_streams() {
  const int error = errno;
  instance_host().before_output();
  errno = error;
}

bool is_closed(FILE* stream) { return is_closed_descriptor(standard_number(stream)); }

int close_standard_descriptor(int descriptor) {
  if (standings[descriptor] == Standing::closed) {
    errno = EBADF;
    return -1;
  }
  if (descriptor != 0) call_on_streams<"fflush", int>(standard_streams[descriptor]);
  standings[descriptor] = Standing::closed;
  return 0;
}

void note_opening(std::string_view function, bool has_failed) {
  if (!has_failed) {
    const auto lowest = std::ranges::find(standings, Standing::closed);  // NOLINT(readability-qualified-auto)
    if (lowest != standings.end()) *lowest = Standing::reused;
  } else if (errno == EMFILE || errno == ENFILE) {
    instance_host().refuse(text(function, " beyond the limit on open files that all ranks share"));
  }
}

FILE* own_stream(FILE* stream) {
  if (is_closed(stream)) return closed_stream;
  return stream == standard_streams[0] && instance_number() != 0 ? empty_input : stream;
}

int own_descriptor(int descriptor) {
  if (is_closed_descriptor(descriptor)) return -1;
  return descriptor == 0 && instance_number() != 0 ? descriptor_of(empty_input) : descriptor;
}

std::vector<Redirect> instance_redirects() {
  std::vector<Redirect> redirects = system_redirects();
  redirects.insert(redirects.end(), {
                                        {"exit", exit_instance},
                                        {"_exit", exit_at_once},
                                        {"_Exit", exit_at_once},
                                        {"strtok", next_token},
                                        {"fclose", close_stream},
                                        {"setvbuf", set_buffering},
                                        {"setbuf", set_buffer},
                                        {"printf", Formatter<"vprintf">::variadic},
                                        {"fprintf", Formatter<"vfprintf", FILE*>::variadic},
                                        {"getchar", +[] { return call_on_streams<"fgetc", int>(stdin); }},
                                        {"vprintf", Formatter<"vprintf">::with_list},
                                        {"vfprintf", Formatter<"vfprintf", FILE*>::with_list},
                                        {"puts", put_out<"puts", const char*>},
                                        {"putchar", put_out<"putchar", int>},
                                        on_streams<"putc", int, int, FILE*>(),
                                        on_streams<"fputc", int, int, FILE*>(),
                                        on_streams<"fputs", int, const char*, FILE*>(),
                                        on_streams<"fwrite", size_t, const void*, size_t, size_t, FILE*>(),
                                        on_streams<"fflush", int, FILE*>(),
                                        {"perror", print_error},
                                        opening<"tmpfile", FILE*>(),
                                        on_streams<"getc", int, FILE*>(),
                                        on_streams<"fgetc", int, FILE*>(),
                                        on_streams<"ungetc", int, int, FILE*>(),
                                        on_streams<"fgets", char*, char*, int, FILE*>(),
                                        on_streams<"fread", size_t, void*, size_t, size_t, FILE*>(),
                                        on_streams<"feof", int, FILE*>(),
                                        on_streams<"ferror", int, FILE*>(),
                                        on_streams<"clearerr", void, FILE*>(),
                                        on_streams<"fseek", int, FILE*, long, int>(),
                                        on_streams<"ftell", long, FILE*>(),
                                        on_streams<"rewind", void, FILE*>(),
                                        on_streams<"fgetpos", int, FILE*, void*>(),
                                        on_streams<"fsetpos", int, FILE*, const void*>(),
                                        with_own_result<"localtime", const void*, std::tm>(),
                                        with_own_result<"gmtime", const void*, std::tm>(),
                                        with_own_result<"ctime", const void*, char, date_length>(),
                                        with_own_result<"asctime", const void*, char, date_length>(),
                                    });
  return redirects;
}

}  // namespace weft
