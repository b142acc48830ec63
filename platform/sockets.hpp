// The little about sockets that Asio leaves to the operating system.
#pragma once

#include <cstdint>

namespace weft {

// A socket that a started program inherited would stay open after this process closed it, or died.
void keep_from_children(std::uintptr_t socket);

// The argument that makes listen() queue as many connections as the system allows.
extern const int longest_listen_queue;

}  // namespace weft
