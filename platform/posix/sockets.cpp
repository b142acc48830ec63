#include "platform/sockets.hpp"

#include <fcntl.h>

#include <limits>

namespace weft {

void keep_from_children(std::uintptr_t socket) { fcntl(static_cast<int>(socket), F_SETFD, FD_CLOEXEC); }

const int longest_listen_queue = std::numeric_limits<int>::max();

}  // namespace weft
