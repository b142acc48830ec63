#include "platform/sockets.hpp"

#include "platform/win32/win32.hpp"

namespace weft {

void keep_from_children(std::uintptr_t socket) {
  SetHandleInformation(reinterpret_cast<HANDLE>(socket), HANDLE_FLAG_INHERIT, 0);
}

// SOMAXCONN_HINT(65535), which MinGW's headers lack. Plain SOMAXCONN may give as few as 200 places, and Windows
// refuses a connection that finds the queue full.
const int longest_listen_queue = -65535;

}  // namespace weft
