#include "platform/sockets.hpp"

#include <winsock2.h>

#include "platform/win32/win32.hpp"

namespace weft {
namespace {

// Takes what send() or recv() returned. If that would have blocked, waits for `event`.
std::size_t moved_by(int result, SOCKET socket, short event) {
  if (result > 0) return result;
  const int failure = result == 0 ? WSAECONNRESET : WSAGetLastError();
  if (failure != WSAEWOULDBLOCK) throw_system_error("cannot use the socket", failure);
  WSAPOLLFD watched{.fd = socket, .events = event, .revents = 0};
  WSAPoll(&watched, 1, -1);
  return 0;
}

}  // namespace

void keep_from_children(std::uintptr_t socket) {
  SetHandleInformation(reinterpret_cast<HANDLE>(socket), HANDLE_FLAG_INHERIT, 0);
}

// Windows allows that anyway, and its SO_REUSEADDR would take a port that is in use.
void allow_recent_port(std::uintptr_t /*socket*/) {}

// SOMAXCONN_HINT(65535), which MinGW's headers lack. Plain SOMAXCONN may give as few as 200 places, and Windows
// refuses a connection that finds the queue full.
const int longest_listen_queue = -65535;

void send_all(std::uintptr_t socket, std::string_view bytes) {
  while (!bytes.empty())
    bytes.remove_prefix(moved_by(send(socket, bytes.data(), static_cast<int>(bytes.size()), 0), socket, POLLOUT));
}

void receive_exactly(std::uintptr_t socket, std::span<char> bytes) {
  while (!bytes.empty())
    bytes = bytes.subspan(moved_by(recv(socket, bytes.data(), static_cast<int>(bytes.size()), 0), socket, POLLIN));
}

}  // namespace weft
