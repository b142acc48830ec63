// Each instance's version of the standard C functions that remember something, or use the standard streams.
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "platform/process.hpp"
#include "platform/program/instance.hpp"

namespace weft {
namespace {

using std::FILE;
using std::size_t;

// A program may assign to the variables.
FILE* standard_input = nullptr;
FILE* standard_output = nullptr;
FILE* standard_error = nullptr;
FILE* empty_input = nullptr;

bool is_standard(FILE* stream) {
  return stream == standard_input || stream == standard_output || stream == standard_error;
}

int close_stream(FILE* stream) {
  if (!is_standard(stream)) return call_on_streams<"fclose", int>(stream);
  return stream == standard_input ? 0 : call_on_streams<"fflush", int>(stream);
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

void note_standard_streams() {
  standard_input = stdin;
  standard_output = stdout;
  standard_error = stderr;
  empty_input = open_empty_input();
}

void flush_standard_streams() {
  std::fflush(standard_output);
  std::fflush(standard_error);
}

void use_streams() {
  const int error = errno;
  instance_host().before_output();
  errno = error;
}

FILE* own_stream(FILE* stream) { return stream == standard_input && instance_number() != 0 ? empty_input : stream; }

int own_descriptor(int descriptor) {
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
                                        on_streams<"puts", int, const char*>(),
                                        on_streams<"putchar", int, int>(),
                                        on_streams<"putc", int, int, FILE*>(),
                                        on_streams<"fputc", int, int, FILE*>(),
                                        on_streams<"fputs", int, const char*, FILE*>(),
                                        on_streams<"fwrite", size_t, const void*, size_t, size_t, FILE*>(),
                                        on_streams<"fflush", int, FILE*>(),
                                        on_streams<"perror", void, const char*>(),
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
