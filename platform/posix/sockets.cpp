#include "platform/sockets.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <limits>

#include "platform/posix/system_error.hpp"

namespace weft {
namespace {

// Takes what send() or recv() returned. If that would have blocked, waits for `event`.
std::size_t moved_by(ssize_t result, std::uintptr_t socket, short event) {
  if (result > 0) return result;
  if (result == 0 || (errno != EAGAIN && errno != EINTR)) {
    throw_system_error("cannot use the socket", result == 0 ? ECONNRESET : errno);
  }
  pollfd watched{.fd = static_cast<int>(socket), .events = event, .revents = 0};
  poll(&watched, 1, -1);
  return 0;
}

}  // namespace

void keep_from_children(std::uintptr_t socket) { fcntl(static_cast<int>(socket), F_SETFD, FD_CLOEXEC); }

void allow_recent_port(std::uintptr_t socket) {
  const int yes = 1;
  setsockopt(static_cast<int>(socket), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
}

const int longest_listen_queue = std::numeric_limits<int>::max();

void send_all(std::uintptr_t socket, std::string_view bytes) {
  while (!bytes.empty())
    bytes.remove_prefix(
        moved_by(send(static_cast<int>(socket), bytes.data(), bytes.size(), MSG_NOSIGNAL), socket, POLLOUT));
}

void receive_exactly(std::uintptr_t socket, std::span<char> bytes) {
  while (!bytes.empty())
    bytes = bytes.subspan(moved_by(recv(static_cast<int>(socket), bytes.data(), bytes.size(), 0), socket, POLLIN));
}

}  // namespace weft
