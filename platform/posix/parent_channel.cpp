#include "platform/parent_channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <stdexcept>

#include "platform/posix/descriptor.hpp"

namespace weft {
namespace {

int inherited(const std::string& token) {
  const int descriptor = descriptor_in(token);
  if (token_for(descriptor) != token) {
    throw std::runtime_error("the channel to mpiexec was closed by a program between mpiexec and this one");
  }
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return descriptor;
}

}  // namespace

// The token is "SOCKET,LIFELINE". The kernel kills the lifeline's owner when the parent's end of it closes.
ParentChannel::ParentChannel(const std::string& token) : handle_(inherited(token.substr(0, token.find(',')))) {
  const int lifeline = inherited(token.substr(token.find(',') + 1));
  if (fcntl(lifeline, F_GETOWN) != -getpgrp()) fcntl(lifeline, F_SETOWN, getpid());
}

void ParentChannel::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(static_cast<int>(handle_), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) throw_system_error("cannot reach mpiexec");
    bytes.remove_prefix(sent);
  }
}

std::string ParentChannel::read() const {
  char buffer[4096];
  const ssize_t got = TEMP_FAILURE_RETRY(recv(static_cast<int>(handle_), buffer, sizeof buffer, 0));
  if (got <= 0) throw_system_error("cannot reach mpiexec", got == 0 ? EPIPE : errno);
  return {buffer, static_cast<std::size_t>(got)};
}

bool ParentChannel::has_input() const {
  pollfd input{.fd = static_cast<int>(handle_), .events = POLLIN, .revents = 0};
  return poll(&input, 1, 0) > 0;
}

}  // namespace weft
