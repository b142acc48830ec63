// The little about sockets that Asio leaves to the operating system.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace weft {

// A socket that a started program inherited would stay open after this process closed it, or died.
void keep_from_children(std::uintptr_t socket);

// Lets the socket bind to a port whose last connections are still winding down, but not to one in use.
void allow_recent_port(std::uintptr_t socket);

// The argument that makes listen() queue as many connections as the system allows.
extern const int longest_listen_queue;

// These leave the socket as they found it, so it may be the program's own. They wait even if it is non-blocking, and
// throw if it fails or the other end closes it.
void send_all(std::uintptr_t socket, std::string_view bytes);
void receive_exactly(std::uintptr_t socket, std::span<char> bytes);

}  // namespace weft
