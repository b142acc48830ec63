#include "platform/console.hpp"

#include <poll.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

namespace weft {
namespace {

int descriptor_of(Stream stream) { return stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO; }

// A buffer of one byte is how the program has asked for none.
void buffer_by_line(std::FILE* file) {
  if (__fbufsize(file) != 1) std::setvbuf(file, nullptr, _IOLBF, 0);
}

}  // namespace

bool is_terminal(Stream stream) { return isatty(descriptor_of(stream)) != 0; }

bool streams_are_joined() {
  struct stat out{};
  struct stat err{};
  return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 && out.st_dev == err.st_dev &&
         out.st_ino == err.st_ino;
}

std::error_code write_all(Stream stream, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_of(stream), bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {  // whoever shares the stream with us made it non-blocking
      pollfd room{.fd = descriptor_of(stream), .events = POLLOUT, .revents = 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return {errno, std::generic_category()};
    }
  }
  return {};
}

std::size_t read_input(std::span<char> buffer) {
  // In the background, a read of the terminal then fails instead of stopping the whole job.
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTTIN);
  pthread_sigmask(SIG_BLOCK, &stop, nullptr);
  for (;;) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
    poll(&input, 1, -1);
    const ssize_t got = read(STDIN_FILENO, buffer.data(), buffer.size());
    if (got >= 0) return got;
    if (errno == EIO && isatty(STDIN_FILENO) != 0) {
      poll(nullptr, 0, 250);
    } else if (errno != EAGAIN && errno != EINTR) {
      return 0;
    }
  }
}

std::string encode_for(Stream /*stream*/, std::string_view utf8) { return std::string(utf8); }

void flush_output_at_each_line() {
  struct stat out{};
  if (fstat(STDOUT_FILENO, &out) != 0 || !S_ISFIFO(out.st_mode)) return;
  buffer_by_line(stdout);
  std::fflush(stdout);
  // A read from line-buffered input flushes the prompt before it.
  buffer_by_line(stdin);
}

}  // namespace weft
