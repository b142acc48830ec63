// An owned file descriptor, and tokens by which a child process recognises one that it inherited.
#pragma once

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <string>
#include <utility>

#include "platform/posix/system_error.hpp"
#include "platform/text.hpp"

namespace weft {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

struct PipeEnds {
  Descriptor read;
  Descriptor write;
};

inline PipeEnds make_pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_system_error("cannot create a pipe");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

inline std::pair<Descriptor, Descriptor> make_socket_pair() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw_system_error("cannot create a socket");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

inline int descriptor_in(const std::string& token) { return std::stoi(token); }

// The inode tells our file from another that took its number after a parent closed it.
inline std::string token_for(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? text(descriptor, ':', status.st_dev, ':', status.st_ino) : "";
}

}  // namespace weft
